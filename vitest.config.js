import { defineConfig } from 'vitest/config';

const INSTALL = 'test/install.test.ts';

export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Most tests wait on real processes, so more of them than there are cores can run at once.
    maxWorkers: 3,
    maxConcurrency: 3,
    projects: [
      { extends: true, test: { name: 'product', include: ['test/**/*.test.ts'], exclude: [INSTALL] } },
      // Apart, since it needs the package registry.
      { extends: true, test: { name: 'install', include: [INSTALL], testTimeout: 180_000, hookTimeout: 180_000 } },
      // Apart, since they need gitea and act.
      { extends: true, test: { name: 'real', include: ['test/real/*.check.ts'], testTimeout: 900_000 } },
    ],
  },
});
