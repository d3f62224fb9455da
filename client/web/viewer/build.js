// Bundles the pages, and writes them as the C table of server/net/web/page_files.h.
//
// Usage: node build.js OUTPUT.c DEPFILE
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, extname, resolve } from 'node:path';
import { argv } from 'node:process';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const TYPES = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain; charset=utf-8',
};
const LICENCES = ['three/LICENSE', '@msgpack/msgpack/LICENSE', 'jsonc-parser/LICENSE.md'];

const [output, depfile] = argv.slice(2);
const here = fileURLToPath(new URL('.', import.meta.url));

const frame = resolve(here, 'frame.html');

/** A page's file holds a template for each comment of the frame that it fills in. */
function readPage(path) {
  if (extname(path) !== '.html') {
    return readFileSync(path);
  }
  const templates = readFileSync(path, 'utf8').matchAll(
    /<template id="(\w+)"\s*>(.*?)<\/template\s*>/gs,
  );
  const parts = new Map(Array.from(templates, ([, name, html]) => [name, html]));
  const page = readFileSync(frame, 'utf8').replace(
    /<!-- (\w+) -->/g,
    (_, name) => parts.get(name) ?? '',
  );
  return new TextEncoder().encode(page);
}

const bundle = await build({
  absWorkingDir: here,
  entryPoints: { viewer: 'src/viewer/main.ts', editor: 'src/editor/main.ts' },
  outdir: '.',
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2022',
  minify: true,
  metafile: true,
  write: false,
});
const pages = readdirSync(resolve(here, 'pages')).map((name) => resolve(here, 'pages', name));
const licences = LICENCES.map(
  (name) => `${name}\n\n${readFileSync(resolve(here, '../node_modules', name))}`,
);
const files = [
  ...bundle.outputFiles.map(({ path, contents }) => [basename(path), contents]),
  ...pages.map((path) => [basename(path), readPage(path)]),
  ['licences.txt', new TextEncoder().encode(licences.join('\n\n'))],
];

const arrays = files.map(
  ([, bytes], i) =>
    `static const unsigned char file${i}[] = {\n${bytes.join().replace(/.{100}\d*,/g, '$&\n')}};`,
);
const rows = files.map(
  ([name], i) => `{"/${name}", "${TYPES[extname(name)]}", file${i}, sizeof file${i}},`,
);
const table = ['const struct page_file page_files[] = {', ...rows, '{0}};'];
writeFileSync(output, ['#include "net/web/page_files.h"', ...arrays, ...table, ''].join('\n'));

const inputs = [
  ...Object.keys(bundle.metafile.inputs).map((path) => resolve(here, path)),
  ...pages,
  frame,
];
writeFileSync(
  depfile,
  `${output}: ${inputs.map((path) => path.replaceAll(' ', '\\ ')).join(' ')}\n`,
);
