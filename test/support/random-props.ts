import * as z from 'zod/mini';
import { tryRenderAddon } from '../../src/workload/render';

// prettier-ignore
const TEXTS = [
  '', 'a', 'b', '1a', 'a.b', 'A_b', 'a--b', 'a'.repeat(16), 'a'.repeat(63), 'example.com/a', 'example.org', 'a b', '*',
  '/a', '/a/b', '../a', 'metadata.name', '192.0.2.1', '127.0.0.1', '2001:db8::1', '192.0.2.0/24', '192.0.2.1/24', '100m',
  '1Gi', '1e3', '5', '50%', 'registry.example/a:v9.0.0', 'a@example.org', 'system-node-critical',
];
const NUMBERS = [0, 1, 2, 53, 80, 100, 443, 8080, 9153, 10_000, 30_080, 65_535];
const items = [{ key: 'a', path: 'a' }, { key: 'a', path: '../a' }, { key: 'a' }];
/** For the maps that pass through to a pod, of which the schema says nothing. */
const PASSED_ON: Record<string, object[]> = {
  valueFrom: [
    {},
    { fieldRef: { fieldPath: 'spec.nodeName' } },
    { fieldRef: { fieldPath: 'a' } },
    { secretKeyRef: { name: 'a', key: 'b' } },
    { configMapKeyRef: { name: 'A', key: 'b' } },
    { resourceFieldRef: { resource: 'limits.cpu' } },
  ],
  configMap: [{}, { name: 'a' }, ...items.map((it) => ({ name: 'a', items: [it] }))],
  secret: [{ name: 'a' }, { secretName: 'a', defaultMode: 0o400 }, { secretName: 'a', defaultMode: 777 }],
  emptyDir: [{}, { medium: 'Memory', sizeLimit: '1Gi' }, { sizeLimit: 'big' }],
  hostPath: [{ path: '/a' }, { path: '/a/../b' }, { path: '/a', type: 'Folder' }],
  persistentVolumeClaim: [{}, { claimName: 'a' }],
  nfs: [
    { server: 'a', path: '/a' },
    { server: 'a', path: 'a' },
  ],
};
// A patch may do anything, and the version is that of the server.
const LEFT_ALONE = ['patch', 'cluster', 'namespace', 'watchNamespaces'];

function randomFrom(seed: number) {
  let state = seed;
  return <T>(choices: readonly T[]): T => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return choices[Math.floor((state / 2 ** 32) * choices.length)]!;
  };
}

/** Props that an add-on accepts. They grow by random values from its schema, so a new prop is tried without any help. */
export function randomProps(
  addon: any,
  base: object,
  { seed, count, tries }: Record<'seed' | 'count' | 'tries', number>,
) {
  const root: any = z.toJSONSchema(addon.schema, { io: 'input' });
  const pick = randomFrom(seed);
  const opened = (node: any) => (node.$ref ? root.$defs[node.$ref.split('/').at(-1)] : node);

  function valueOf(given: any, key: string, depth: number, current?: any): unknown {
    const node = opened(given);
    const below = (child: any, name = key, now?: unknown) => valueOf(child, name, depth + 1, now);
    if (depth > 12) return undefined;
    if (node.anyOf) return below(pick(node.anyOf), key, current);
    if (node.enum ?? 'const' in node) return pick(node.enum ?? [node.const]);
    if (node.properties) {
      const names = Object.keys(node.properties).filter((it) => depth > 0 || !LEFT_ALONE.includes(it));
      if (names.length === 0) return {};
      const kept = typeof current === 'object' ? current : {};
      const chosen = [
        ...(node.required ?? []).filter((it) => !(it in kept)),
        pick(names),
        ...(depth > 0 && pick([true, false]) ? [pick(names)] : []),
      ];
      return { ...kept, ...Object.fromEntries(chosen.map((it) => [it, below(node.properties[it], it, kept[it])])) };
    }
    const type = pick([node.type].flat());
    if (type === 'array') return pick([[0], [0, 1]]).map(() => below(node.items));
    if (type === 'object') {
      const isOpen = Object.keys(node.additionalProperties ?? {}).length === 0;
      return isOpen
        ? pick(PASSED_ON[key] ?? [{}])
        : { [String(below(node.propertyNames ?? { type: 'string' }))]: below(node.additionalProperties) };
    }
    if (type === 'boolean') return pick([true, false]);
    if (type === 'string') return pick(TEXTS.filter((it) => new RegExp(node.pattern ?? '').test(it)));
    return pick(NUMBERS.filter((it) => it >= (node.minimum ?? 0) && it <= (node.maximum ?? it)));
  }

  return Array.from({ length: count }, () => {
    let best = { props: base, roles: tryRenderAddon(addon, base).value!.roles };
    for (let attempt = 0; attempt < tries; attempt++) {
      const props = valueOf(root, '', 0, best.props) as object;
      const { value } = tryRenderAddon(addon, props);
      if (value) best = { props, roles: value.roles };
    }
    return best;
  });
}
