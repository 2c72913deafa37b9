import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const TYPESCRIPT = ['js/**/*.ts', 'web-demo/src/**/*.ts'];

export default [
  { ignores: ['build/', 'dist/', 'web-demo/dist/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
  { files: ['tests/**'], languageOptions: { globals: { ...globals.jest, ...globals.browser } } },
  ...typescript.configs.strictTypeChecked.map((config) => ({ ...config, files: TYPESCRIPT })),
  {
    files: TYPESCRIPT,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['js/**/*.ts'],
    ignores: ['js/image/**', 'js/codecs/**', 'js/cli/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ group: ['**/libraries/*'], message: 'The core loads no library.' }] },
      ],
    },
  },
];
