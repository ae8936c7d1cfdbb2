// npm's `prepare`. For `npm install -g git+URL`, npm prepares its temporary clone with a second install that wrongly
// inherits -g. That leaves the clone without its libraries, and puts a link to it where the package is about to go.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const root = path.join(import.meta.dirname, '..');
const { npm_config_global: isGlobal, npm_config_global_prefix: prefix, npm_execpath: npm } = process.env;

if (isGlobal && !fs.existsSync(path.join(root, 'node_modules/rolldown'))) {
  const flags = ['--global=false', '--location=project', `--prefix=${root}`, '--include=dev', '--ignore-scripts'];
  execFileSync(process.execPath, [npm, 'ci', ...flags], { stdio: 'inherit' });
}
if (isGlobal && path.basename(root).startsWith('git-clone')) {
  const target = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/boldcreate');
  if (fs.lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink()) {
    fs.unlinkSync(target);
    // The link displaced ripgrep, the one dependency that is not bundled.
    fs.cpSync(path.join(root, 'node_modules/@vscode'), path.join(target, 'node_modules/@vscode'), { recursive: true });
  }
}
await import('./build.js');
await import('./build-types.js');
