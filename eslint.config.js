import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const tests = ['test/**', '**/*.test.ts'];

const inPlatform = 'Only main/platform/ knows the OS.';
const usePaths = 'Use main/platform/paths or node:path, since not every OS writes paths with a slash.';
const FOLDER = '/(root|folder|cwd|dir|home|path)$/i';
const SLASH_BETWEEN = 'TemplateLiteral[quasis.1.value.raw="/"][quasis.1.tail=false]';

/** What code outside the platform may not do. */
const osSyntax = [
  ['CallExpression[callee.property.name="kill"] > UnaryExpression[operator="-"]', inPlatform],
  ['Property[key.name="detached"]', inPlatform],
  [String.raw`Literal[value=/\x2f(bin\x2f(ba)?sh|proc)\b/]`, inPlatform],
  [String.raw`TemplateElement[value.raw=/\x2f(bin\x2f(ba)?sh|proc)\b/]`, inPlatform],
];
const pathSyntax = [
  ['CallExpression[callee.property.name=/^(split|join|startsWith)$/] > Literal[value="/"]', usePaths],
  ['CallExpression[callee.name="resolvePath"] > Literal[value="/"]', usePaths],
  ['BinaryExpression[operator="+"] > Literal[value="/"]', usePaths],
  [`${SLASH_BETWEEN}[expressions.0.name=${FOLDER}]`, usePaths],
  [`${SLASH_BETWEEN}[expressions.0.property.name=${FOLDER}]`, usePaths],
];
const forbidding = (syntax) => ['error', ...syntax.map(([selector, message]) => ({ selector, message }))];

export default defineConfig(
  { ignores: ['out', 'dist'] },
  js.configs.recommended,
  ts.configs.strict,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: { eqeqeq: 'error', '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: tests,
    extends: [ts.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-unnecessary-condition': ['error', { allowConstantLoopConditions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['main/**'],
    ignores: ['main/platform/**', ...tests],
    rules: {
      'no-restricted-properties': [
        'error',
        ...['platform', 'arch', 'getuid', 'geteuid', 'getgid', 'getegid'].map((property) => ({
          object: 'process',
          property,
          message: inPlatform,
        })),
      ],
      'no-restricted-imports': [
        'error',
        { name: 'node:os', importNames: ['homedir', 'userInfo', 'platform', 'type'], message: inPlatform },
        { name: 'node:process', message: 'Use the global, which the other rules can see.' },
      ],
      'no-restricted-syntax': forbidding([...osSyntax, ...pathSyntax]),
    },
  },
  { files: ['renderer/**'], extends: [reactHooks.configs.flat.recommended] },
);
