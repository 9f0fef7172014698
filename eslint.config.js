import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe'];

export default defineConfig(
  { ignores: ['build*', 'perf', 'sdk/js/dist'] },
  tseslint.configs.recommended,
  { rules: { eqeqeq: 'error' } },
  {
    files: ['**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      'no-restricted-properties': ['error', ...markup.map((property) => ({
        property, message: 'Names and chat must stay text.',
      }))],
    },
  },
  {
    // A page loads these as they are.
    files: ['sdk/js/src/**/*.ts'],
    ignores: ['sdk/js/src/node.ts'],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ regex: '^[^.]|/node\\.js$' }] }],
      'no-restricted-globals': ['error', 'Buffer', 'process', 'global', 'setImmediate'],
    },
  },
);
