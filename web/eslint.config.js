import js from '@eslint/js';
import globals from 'globals';

export default [
  {ignores: ['types/']},
  js.configs.recommended,
  {
    languageOptions: {globals: globals.browser},
    rules: {
      'eqeqeq': 'error',
      'max-len': ['error', 140],
      'max-lines': ['error', 400],
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {files: ['test/**'], languageOptions: {globals: globals.node}},
];
