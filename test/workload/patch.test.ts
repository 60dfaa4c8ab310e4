import fc from 'fast-check';
import { renderCoreDns, renderTraefik } from '../../src';
import { errorsOf, only, podOf } from '../support/objects';

const POD = '/spec/template/spec';
const add = (path: string, value: unknown) => ({ op: 'add', path, value });
const patched = (patch, props = {}) =>
  renderTraefik({ expose: { type: 'LoadBalancer' }, placement: { controlPlane: 'require' }, patch, ...props });
const patchErrors = (...workload) => errorsOf(() => patched({ workload }));

test('anything in the spec can be supplied, however new', () => {
  const result = patched({
    workload: [add('/spec/revisionHistoryLimit', 3), add(`${POD}/containers/0/lifecycle`, { stopSignal: 'SIGTERM' })],
    service: [add('/spec/sessionAffinity', 'ClientIP')],
    namespace: [add('/metadata/labels/a~1b', 'c')],
  });
  expect(only(result, 'Deployment').spec.revisionHistoryLimit).toBe(3);
  expect(podOf(result).containers[0].lifecycle).toEqual({ stopSignal: 'SIGTERM' });
  expect(only(result, 'Service').spec.sessionAffinity).toBe('ClientIP');
  expect(only(result, 'Namespace').metadata.labels['a/b']).toBe('c');
});

test('a patch reaches only the field it names, and leaves the props alone', () => {
  const value = { list: [] };
  const result = patched({
    workload: [add('/spec/x', value), add('/spec/x/list/-', 1), add('/metadata/labels/only', 'here')],
  });
  expect(value).toEqual({ list: [] });
  expect(JSON.stringify(result.objects).match(/"only"/g)).toHaveLength(1);
});

test('an unknown role is an error that names the nearest', () => {
  expect(errorsOf(() => patched({ worklaod: [] }))).toEqual([
    expect.stringMatching(/^patch\.worklaod: .*Did you mean workload\?/),
  ]);
  expect(errorsOf(() => patched({ deployment: [] }))).toEqual([
    expect.stringMatching(/Use one of: namespace, .*workload/),
  ]);
});

test('every failing operation is named, with the part of its path that is missing', () => {
  expect(
    patchErrors(add(`${POD}/dnsConfig/options`, []), { op: 'replace', path: '/spec/replicas' }, add('/__proto__/x', 1)),
  ).toEqual([
    expect.stringMatching(/^patch\.workload\[0\]: .* finds nothing at \/spec\/template\/spec\/dnsConfig\./),
    expect.stringMatching(/^patch\.workload\[1\]: .* needs a value/),
    expect.stringMatching(/^patch\.workload\[2\]: /),
  ]);
  expect(({} as any).x).toBeUndefined();
});

test.each([
  ['a keyless toleration', add(`${POD}/tolerations/-`, { operator: 'Exists' }), 'has no key'],
  ['tolerations that replace ours', add(`${POD}/tolerations`, []), 'no longer follow placement.controlPlane'],
  ['an affinity that replaces ours', add(`${POD}/affinity`, {}), 'no longer follow placement.controlPlane'],
  ['a port of the control plane', add(`${POD}/containers/0/ports/0/hostPort`, 6443), 'belongs to the API server'],
  [
    'a sidecar without resources',
    add(`${POD}/containers/-`, { name: 'sidecar', image: 'a' }),
    'the container sidecar needs',
  ],
  [
    'an init container without them',
    add(`${POD}/initContainers`, [{ name: 'init', image: 'a' }]),
    'the container init needs',
  ],
  [
    'labels that the selector misses',
    { op: 'remove', path: '/spec/template/metadata/labels/app.kubernetes.io~1name' },
    'their selector needs',
  ],
  ['a list where a map belongs', add(`${POD}/nodeSelector`, []), 'makes spec.template.spec.nodeSelector invalid'],
  ['another kind', add('/kind', 'StatefulSet'), 'changes the kind'],
])('the checks see %s, and blame the patch', (_, operation, cause) => {
  const errors = patchErrors(operation);
  expect(errors).toEqual([expect.stringContaining(cause)]);
  expect(errors[0]).toMatch(/^patch\.workload: /);
});

test('a patched-in host port raises the Pod Security level and warns of the stall', () => {
  const result = patched({ workload: [add(`${POD}/containers/0/ports/0/hostPort`, 80)] });
  expect(only(result, 'Namespace').metadata.labels['pod-security.kubernetes.io/enforce']).toBe('privileged');
  expect(result.warnings).toEqual([expect.stringMatching(/^patch\.workload: .*rollout stalls/)]);
});

test('a patched limit that Go is not told of is warned of', () => {
  const resources = { limits: { cpu: '250m', memory: '64Mi' } };
  expect(patched({ workload: [add(`${POD}/containers/0/resources`, resources)] }).warnings).toEqual([
    expect.stringMatching(/^patch\.workload: GOMEMLIMIT does not follow/),
  ]);
});

test('a network sysctl is refused on the host network', () => {
  expect(
    errorsOf(() => renderCoreDns({ version: '1.10.1', patch: { workload: [add(`${POD}/hostNetwork`, true) as any] } })),
  ).toEqual([expect.stringMatching(/^patch\.workload: the sysctl net\./)]);
});

test('a patch can mend what would be refused', () => {
  const props = { expose: { type: 'HostPort', httpsPort: 6443 } };
  expect(errorsOf(() => patched({}, props))).toEqual([expect.stringMatching(/^expose\.httpsPort: /)]);
  expect(errorsOf(() => patched({ workload: [add(`${POD}/containers/0/ports/1/hostPort`, 443)] }, props))).toEqual([]);
});

test('any value at any place gives objects or a message, never a crash', () => {
  const pointers = (value, path = ''): string[] =>
    Object.entries(typeof value === 'object' ? value : {}).flatMap(([key, child]) => {
      const own = `${path}/${key.replaceAll('/', '~1')}`;
      return [own, ...pointers(child, own)];
    });
  const targets = [renderCoreDns, (props) => patched(props.patch)].flatMap((render) =>
    [
      ['workload', 'Deployment'],
      ['service', 'Service'],
    ].flatMap(([role, kind]) => pointers(only(render({}), kind!)).map((path) => ({ render, role: role!, path }))),
  );
  const value = fc.constantFrom(null, 0, 'text', true, [], {}, [null], [1], [{}], { a: null });
  let refused = 0;
  fc.assert(
    fc.property(fc.constantFrom(...targets), value, ({ render, role, path }, it) => {
      refused += Math.sign(errorsOf(() => render({ patch: { [role]: [{ op: 'replace', path, value: it }] } })).length);
    }),
    { seed: 6902, numRuns: 600 },
  );
  expect(refused).toBeGreaterThan(100);
});
