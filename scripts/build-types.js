// Writes the library's declarations to dist/types: those that its entry reaches, and no others.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const root = path.join(import.meta.dirname, '..');
const types = path.join(root, 'dist/types');
const all = fs.mkdtempSync(path.join(os.tmpdir(), 'boldcreate-types-'));

function copy(file) {
  const target = path.join(types, file);
  if (fs.existsSync(target)) return;
  fs.cpSync(path.join(all, 'src', file), target);
  for (const [, name] of fs.readFileSync(target, 'utf8').matchAll(/(?:from |import\()['"](.+?)['"]/g)) {
    if (!name.startsWith('.')) throw new Error(`The library's types need ${name}, which users may lack (${file}).`);
    copy(path.join(path.dirname(file), name.replace(/\.ts$/, '.d.ts')));
  }
}

try {
  const flags = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--rootDir', root, '--outDir', all];
  execFileSync(process.execPath, [path.join(root, 'node_modules/typescript/bin/tsc'), '-p', root, ...flags], {
    stdio: 'inherit',
  });
  copy('library/library.entry.d.ts');
  // The bundle is CommonJS, and so are its types. ES modules can import both.
  fs.writeFileSync(path.join(types, 'package.json'), '{ "type": "commonjs" }\n');
} finally {
  fs.rmSync(all, { recursive: true, force: true });
}
