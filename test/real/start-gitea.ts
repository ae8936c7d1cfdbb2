// A real Gitea on loopback, from the `gitea` on the PATH, with the repository maintainer/project.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';

export const PASSWORD = 'only-for-this-test-1';

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

/** Gitea does much in queues, a moment after it has answered. */
export async function eventually(isDone) {
  for (let tries = 0; !(await isDone().catch(() => false)); tries++) {
    if (tries === 480) throw new Error(`It never came to pass: ${isDone}`);
    await pause(250);
  }
}

export async function startGitea(place, onTestFinished) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  place.write(
    '../gitea/custom/conf/app.ini',
    `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${port}\nROOT_URL = ${url}\nDISABLE_SSH = true\nOFFLINE_MODE = true
[database]\nDB_TYPE = sqlite3
[security]\nINSTALL_LOCK = true\nPASSWORD_HASH_ALGO = pbkdf2_v1
[api]\nMAX_RESPONSE_ITEMS = 2
[cron.update_checker]\nENABLED = false\n`,
  );
  const options = { env: { ...place.cleanEnv, GITEA_WORK_DIR: place.at('../gitea') }, encoding: 'utf8' };
  execFileSync('gitea', ['migrate'], options);
  const tokens = {};
  for (const name of ['maintainer', 'boldcreate', 'author']) {
    const flags = [
      '--username',
      name,
      '--password',
      PASSWORD,
      '--email',
      `${name}@example.com`,
      '--must-change-password=false',
    ];
    const scopes = name === 'boldcreate' ? 'write:repository,write:issue,read:user' : 'all';
    const said = execFileSync(
      'gitea',
      ['admin', 'user', 'create', ...flags, '--access-token', '--access-token-scopes', scopes],
      options,
    );
    tokens[name] = /\b[0-9a-f]{40}\b/.exec(said)[0];
  }
  const server = spawn('gitea', ['web'], { ...options, stdio: 'ignore' });
  onTestFinished(() => server.kill('SIGKILL'));

  async function api(who, method, path, body) {
    const headers = { authorization: `token ${tokens[who]}`, 'content-type': 'application/json' };
    const whole = path.startsWith('/') ? path : `/repos/maintainer/project/${path}`;
    const response = await fetch(`${url}/api/v1${whole}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${response.status} for ${path}: ${await response.text()}`);
    return JSON.parse((await response.text()) || '{}');
  }

  /** For what only the web pages can do, such as resolving a conversation. */
  async function submitForm(who, path, fields) {
    const cookies = new Map();
    const send = async (to, form) => {
      const headers = { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') };
      const body = form && new URLSearchParams({ ...form, _csrf: cookies.get('_csrf') ?? '' });
      const response = await fetch(url + to, { method: form ? 'POST' : 'GET', headers, body, redirect: 'manual' });
      for (const each of response.headers.getSetCookie()) cookies.set(...each.split(';')[0].split('='));
      if (response.status >= 400) throw new Error(`${response.status} for ${to}`);
    };
    await send('/user/login', { user_name: who, password: PASSWORD });
    await send('/maintainer/project');
    await send(`/maintainer/project/${path}`, fields);
  }

  await eventually(() => api('maintainer', 'GET', '/user'));
  await api('maintainer', 'POST', '/user/repos', { name: 'project' });
  await api('maintainer', 'PUT', 'collaborators/boldcreate', { permission: 'write' });
  place.sh(`git remote add origin http://maintainer:${tokens.maintainer}@127.0.0.1:${port}/maintainer/project.git`);
  const env = {
    GITHUB_API_URL: `${url}/api/v1`,
    GITHUB_REPOSITORY: 'maintainer/project',
    GITEA_TOKEN: tokens.boldcreate,
  };
  return { url, api, submitForm, env };
}
