// Bundles every src/**/NAME.entry.ts into dist/NAME.cjs. A dynamic import() becomes a chunk that loads on demand.
// The output is CommonJS because Node's ES module loader would add much to the time that a run takes to start.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { plainRequires } from './plain-requires.js';
import { packageOf, standIns } from './stand-ins.js';

const root = path.join(import.meta.dirname, '..');
const dist = path.join(root, 'dist');
const entries = fs
  .readdirSync(path.join(root, 'src'), { recursive: true })
  .filter((file) => file.endsWith('.entry.ts'));

/** Each entry is bundled alone, so that all that it needs to start is in one file. */
async function bundle(entry) {
  const name = path.basename(entry, '.entry.ts');
  const { output } = await build({
    cwd: root,
    input: path.join('src', entry),
    platform: 'node',
    external: ['@vscode/ripgrep'],
    resolve: { mainFields: ['module', 'main'] },
    transform: { target: 'node20.20' },
    plugins: ['cli', 'start'].includes(name) ? [standIns, plainRequires] : [standIns],
    preserveEntrySignatures: 'allow-extension',
    output: {
      dir: dist,
      format: 'cjs',
      strict: true,
      // The command's files run as scripts of node:vm, which have no `import()`.
      dynamicImportInCjs: name !== 'cli',
      entryFileNames: `${name}.cjs`,
      chunkFileNames: `${name}/[name].cjs`,
      minify: { compress: true, mangle: { toplevel: false, keepNames: true }, codegen: { asciiOnly: true } },
      comments: { annotation: false, jsdoc: false },
    },
  });
  return output.flatMap(({ moduleIds = [] }) => moduleIds);
}

/** For packages that have no licence file: where their text is. AWS's are released together, under one licence. */
const LICENCES_ELSEWHERE = {
  '@aws-sdk/credential-provider-http': '../core/LICENSE',
  '@aws-sdk/credential-provider-login': '../core/LICENSE',
  '@aws-sdk/nested-clients': '../core/LICENSE',
  'data-uri-to-buffer': 'README.md',
};

/** The licences of bundled packages ask that their notices travel with the code. */
function noticeOf(folder) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (LICENCES_ELSEWHERE[name]) files.push(LICENCES_ELSEWHERE[name]);
  if (files.length === 0) throw new Error(`${name} has no licence text to ship.`);
  return [
    `${name} ${version} (${license})`,
    ...files.map((file) => fs.readFileSync(path.join(folder, file), 'utf8')),
  ].join('\n\n');
}

fs.rmSync(dist, { recursive: true, force: true });
const modules = (await Promise.all(entries.map(bundle))).flat().filter(packageOf);
const folders = new Set(modules.map((file) => path.join(file.replace(/(.*node_modules).*/, '$1'), packageOf(file))));
fs.writeFileSync(
  path.join(dist, 'LICENSES.txt'),
  [...folders]
    .sort()
    .map(noticeOf)
    .join(`\n${'-'.repeat(80)}\n`),
);

const { JOB_FILE_SCHEMA } = await import('../dist/job-schema.cjs');
fs.writeFileSync(path.join(dist, 'jobs.schema.json'), `${JSON.stringify(JOB_FILE_SCHEMA, null, 2)}\n`);
