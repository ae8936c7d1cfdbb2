// Rewrites some imports in the project's own files, for the bundle that src/cli/start.entry.ts loads.
import { packageOf } from './stand-ins.js';

export const plainRequires = {
  name: 'plain-requires',
  transform(code, file) {
    if (packageOf(file)) return null;
    return (
      code
        // For a default import, each chunk would copy all properties of the module as it loads.
        .replace(/^import (\w+) from ('node:[\w/]+');$/gm, 'const $1 = require($2);')
        // The loader's own `require` is the quick way to a module of Node's.
        .replaceAll('process.getBuiltinModule(', 'require(')
        // An ES module, which not every Node can require.
        .replace("await import('@vscode/ripgrep')", "await importModule('@vscode/ripgrep')")
    );
  },
};
