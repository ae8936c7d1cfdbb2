// What the stand-ins for GitHub and GitLab share: a server on loopback, and a real repository behind git's own HTTP server.
import { execFileSync, spawn } from 'node:child_process';
import http from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';

export const TOKEN = 'ghs_test5a1f0c93be7d2648';

export async function listen(onTestFinished, serve) {
  const server = http.createServer(serve);
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Serves the repositories in the place's root, to the token alone. */
export const serveGit = (place) => async (request, response) => {
  const sent = Buffer.from(request.headers.authorization?.split(' ')[1] ?? '', 'base64').toString();
  if (!sent.endsWith(`:${TOKEN}`)) return response.writeHead(401).end();
  const [PATH_INFO, QUERY_STRING] = request.url.split('?');
  const cgi = {
    PATH_INFO,
    QUERY_STRING,
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    REMOTE_USER: 'token',
  };
  const served = {
    GIT_PROJECT_ROOT: place.root,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: request.headers['git-protocol'],
  };
  const backend = spawn('git', ['http-backend'], { env: { ...place.cleanEnv, ...cgi, ...served } });
  request.pipe(backend.stdin.on('error', () => {}));
  const output = await buffer(backend.stdout);
  const type = /Content-Type: (\S+)/.exec(output.toString())?.[1];
  if (!type) return response.writeHead(404).end();
  return response.writeHead(200, { 'content-type': type }).end(output.subarray(output.indexOf('\r\n\r\n') + 4));
};

export const isForGit = ({ url }) => /\/(info\/refs|git-(upload|receive)-pack)/.test(url);

/** Makes team/project.git, as the place's origin. */
export function createOrigin(place) {
  place.sh('git init -q --bare -b main ../team/project.git && git remote add origin ../team/project.git');
  const cwd = path.join(place.root, 'team/project.git');
  const git = (...args) =>
    execFileSync('git', args, { cwd, env: place.cleanEnv, encoding: 'utf8', stdio: 'pipe' }).replace(/\n$/, '');
  return {
    git,
    tip: (ref) => git('for-each-ref', '--format=%(objectname)', ref.startsWith('refs/') ? ref : `refs/heads/${ref}`),
    /** Each changed file, with its hunks. */
    changes: (base, head) =>
      git('diff', '-z', '--name-only', `${base}...${head}`)
        .split('\0')
        .filter(Boolean)
        .map((name) => ({
          name,
          hunks: git('diff', `${base}...${head}`, '--', name).replace(/^[\s\S]*?\n(?=@@)/, ''),
        })),
  };
}

/** The new side's first and last line of each hunk. */
export const hunkRanges = (hunks = '') =>
  [...hunks.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].map(([, from, count = 1]) => [
    Number(from),
    Number(from) + Number(count) - 1,
  ]);
