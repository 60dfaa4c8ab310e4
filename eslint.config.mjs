import js from '@eslint/js';
import tseslint from 'typescript-eslint';

const FRAMEWORKS = { cdk8s: ['cdk8s', 'cdk8s-plus-*', 'constructs'], pulumi: ['@pulumi/*'] };
const GENERATORS = ['addons', 'workload', 'placement', 'distributions', 'schema', 'kube'];

// Imports point down: each folder under src, and the folders it may use.
const LAYERS = {
  kube: [],
  distributions: ['kube'],
  schema: ['kube'],
  placement: ['distributions', 'schema', 'kube'],
  workload: ['placement', 'distributions', 'schema', 'kube'],
  addons: GENERATORS,
  config: GENERATORS,
  init: ['config', ...GENERATORS],
  check: ['distributions', 'kube'],
  rewrite: ['placement', 'distributions', 'schema', 'kube'],
  cdk8s: ['rewrite', ...GENERATORS],
  pulumi: ['rewrite', ...GENERATORS],
  cli: ['config', 'init', 'check', 'rewrite', ...GENERATORS],
};
const ADDONS = ['coredns', 'traefik', 'ingress-gce'];

function restrict(layer, files, siblings = []) {
  const above = Object.keys(LAYERS).filter((other) => other !== layer && !LAYERS[layer].includes(other));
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
  ...Object.keys(LAYERS).map((layer) => restrict(layer, `src/${layer}/**`)),
  ...ADDONS.map((addon) =>
    restrict(
      'addons',
      `src/addons/${addon}/**`,
      ADDONS.filter((other) => other !== addon),
    ),
  ),
);
