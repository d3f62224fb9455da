// `./dev lint` runs ESLint from the project's root, so that it reaches tests/web too.
import { fileURLToPath } from 'node:url';
import javascript from '@eslint/js';
import typescript from 'typescript-eslint';

export default [
  javascript.configs.recommended,
  {
    files: ['**/*.js'],
    languageOptions: { globals: { URL: 'readonly', TextEncoder: 'readonly' } },
  },
  ...typescript.config({
    files: ['**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: { project: fileURLToPath(new URL('tsconfig.json', import.meta.url)) },
    },
    rules: {
      curly: 'error',
      eqeqeq: 'error',
      'max-lines': ['error', 500],
      '@typescript-eslint/no-floating-promises': [
        'error',
        { allowForKnownSafeCalls: [{ from: 'package', package: 'node:test', name: 'test' }] },
      ],
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
          property,
          message: "A world's names must stay text.",
        })),
      ],
    },
  }),
];
