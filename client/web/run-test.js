// Runs a test from tests/web. Node 18 cannot read TypeScript, so it is bundled in memory first.
//
// Usage: node run-test.js FILE.test.ts
import { createRequire } from 'node:module';
import { argv } from 'node:process';
import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';
import { buildSync } from 'esbuild';

const bundle = buildSync({
  entryPoints: [argv[2]],
  alias: { 'wend-client': fileURLToPath(new URL('src/index.ts', import.meta.url)) },
  bundle: true,
  packages: 'external',
  platform: 'node',
  write: false,
});
compileFunction(bundle.outputFiles[0].text, ['require'], { filename: argv[2] })(
  createRequire(import.meta.url),
);
