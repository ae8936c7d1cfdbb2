// Imports that the bundle replaces, because they would slow every start.
import fs from 'node:fs';

/** By importing package. Each was written for one version, and the build fails on any other until it is checked again. */
const STAND_INS = {
  'junit-report-builder': {
    version: '5.1.2',
    imports: {
      lodash:
        'export default { forEach: (list, visit) => list.forEach(visit), isDate: (value) => value instanceof Date };',
      'make-dir': "import fs from 'node:fs'; export default { sync: (dir) => fs.mkdirSync(dir, { recursive: true }) };",
    },
  },
  // Only its parser is used. The rest lays out help, with a Unicode pattern that takes 10 ms to compile.
  yargs: { version: '18.2.1', imports: { '../lib/platform-shims/esm.mjs': 'export default undefined;' } },
};

const PREFIX = '\0stand-in:';

export const packageOf = (file) => /.*node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(file ?? '')?.[1];

export const standIns = {
  name: 'stand-ins',
  buildStart() {
    for (const [name, { version }] of Object.entries(STAND_INS)) {
      const found = JSON.parse(
        fs.readFileSync(new URL(`../node_modules/${name}/package.json`, import.meta.url)),
      ).version;
      if (found !== version)
        throw new Error(`${name} is now ${found}. Check what it uses of its stand-ins in scripts/stand-ins.js.`);
    }
  },
  resolveId(source, importer) {
    const owner = packageOf(importer);
    return Object.hasOwn(STAND_INS[owner]?.imports ?? {}, source) ? `${PREFIX}${owner}:${source}` : null;
  },
  load(id) {
    const [owner, source] = id.startsWith(PREFIX) ? id.slice(PREFIX.length).split(':') : [];
    return STAND_INS[owner]?.imports[source] ?? null;
  },
};
