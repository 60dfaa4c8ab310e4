import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import tseslint from 'typescript-eslint';

const FRAMEWORKS = { cdk8s: ['cdk8s', 'cdk8s-plus-*', 'constructs'], pulumi: ['@pulumi/*'] };

// Imports point down: a folder under src may use the folders in the rows below its own.
const LAYERS = [
  ['cli', 'cdk8s', 'pulumi'],
  ['status'],
  ['init'],
  ['config'],
  ['check', 'rewrite'],
  ['addons'],
  ['adoption', 'custom'],
  ['workload'],
  ['manifests'],
  ['placement'],
  ['schema', 'distributions'],
  ['kube'],
];
const ADDONS = readdirSync(new URL('src/addons', import.meta.url)).filter((name) => !name.includes('.'));

function restrict(layer, files, siblings = []) {
  const rows = LAYERS.slice(0, LAYERS.findIndex((row) => row.includes(layer)) + 1);
  const above = rows.flat().filter((other) => other !== layer);
  const frameworks = Object.entries(FRAMEWORKS).flatMap(([owner, names]) => (owner === layer ? [] : names));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${[...above, ...siblings, 'index'].join('|')})(/|$)`,
      message: `${layer} may not use that folder.`,
    },
    {
      regex: `^(${frameworks.join('|').replaceAll('*', '.*')})(/|$)`,
      message: 'Only its own entry loads a framework.',
    },
  ];
  if (layer !== 'cli')
    patterns.push({ regex: '^(node:)?(fs|child_process|net|https?)(/|$)', message: 'All I/O is in cli.' });
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default tseslint.config(
  { ignores: ['lib', '**/dist'] },
  js.configs.recommended,
  tseslint.configs.strict,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['test/**'],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-non-null-assertion': 'off',
      '@typescript-eslint/no-dynamic-delete': 'off',
    },
  },
  { files: ['**/*.{js,cjs,mjs}'], rules: { 'no-undef': 'off', '@typescript-eslint/no-require-imports': 'off' } },
  ...LAYERS.flat().map((layer) => restrict(layer, `src/${layer}/**`)),
  ...ADDONS.map((addon) =>
    restrict(
      'addons',
      `src/addons/${addon}/**`,
      ADDONS.filter((other) => other !== addon),
    ),
  ),
);
