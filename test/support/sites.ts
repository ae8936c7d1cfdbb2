import { once } from 'node:events';
import http from 'node:http';
import { onTestFinished } from 'vitest';

/** A server on loopback that lasts for one test. `asked` holds the line of each request. */
export async function serve(answer = (_, out) => out.end('SITE-TEXT'), onFinished = onTestFinished) {
  const asked = [];
  const server = http.createServer((request, out) => {
    asked.push(`${request.method} ${request.url}`);
    answer(request, out);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { server, asked, port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}` };
}
