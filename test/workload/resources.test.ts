import fc from 'fast-check';
import { renderCoreDns, renderTraefik } from '../../src';
import { containerOf, errorsOf, workloadsOf } from '../support/objects';

const render = (controlPlane, resources?) =>
  renderTraefik({ expose: { type: 'LoadBalancer' }, placement: { controlPlane }, resources });
const resolved = (controlPlane, resources?) => containerOf(render(controlPlane, resources)).resources;
const both = (amounts) => ({ requests: amounts, limits: amounts });

test.each(['allow', 'prefer', 'require'] as const)('%s guarantees every container of every pod', (controlPlane) => {
  const workloads = [
    ...workloadsOf(renderCoreDns({ placement: { controlPlane }, autoscaler: true })),
    ...workloadsOf(render(controlPlane)),
  ];
  expect(workloads.flatMap(({ spec }) => spec.template.spec.containers.map(({ resources }) => resources))).toEqual([
    both({ cpu: '150m', memory: '170Mi' }),
    both({ cpu: '20m', memory: '64Mi' }),
    both({ cpu: '250m', memory: '256Mi' }),
  ]);
});

test.each(['default', 'avoid'])('%s caps memory and not CPU', (mode) => {
  expect(resolved(mode)).toEqual({ requests: { cpu: '250m', memory: '256Mi' }, limits: { memory: '256Mi' } });
});

test.each([
  ['require', { requests: { cpu: 1 }, limits: { memory: '1Gi' } }, both({ cpu: '1', memory: '1Gi' })],
  [
    'require',
    { requests: { cpu: 0.5, memory: '1024Mi' }, limits: { cpu: '500m', memory: '1Gi' } },
    both({ cpu: '500m', memory: '1Gi' }),
  ],
  ['default', { qos: 'guaranteed' }, both({ cpu: '250m', memory: '256Mi' })],
  [
    'require',
    { qos: 'burstable', limits: { memory: '1Gi' } },
    { requests: { cpu: '250m', memory: '256Mi' }, limits: { memory: '1Gi' } },
  ],
  ['default', { limits: { cpu: '100m', memory: '64Mi' } }, both({ cpu: '100m', memory: '64Mi' })],
  ['default', { requests: { memory: '1Gi' } }, { requests: { cpu: '250m', memory: '1Gi' }, limits: { memory: '1Gi' } }],
])('%s with %j', (mode, resources, expected) => {
  expect(resolved(mode, resources)).toEqual(expected);
});

test.each([
  [
    'require',
    { requests: { cpu: '100m' }, limits: { cpu: 1 } },
    /^resources: the cpu request is 100m and the limit 1, .*qos: burstable/,
  ],
  ['default', { requests: { memory: '2Gi' }, limits: { memory: '1Gi' } }, /^resources: .*cannot be above its limit/],
  ['default', { limits: { memory: '256m' } }, /^resources\.limits\.memory: 256m is under 6Mi.*write Mi/],
  ['default', { limits: { memory: '256MB' } }, /^resources\.limits\.memory: "256MB" is not a positive quantity/],
  ['default', { requests: { cpu: '0.5m' } }, /^resources\.requests\.cpu: 0\.5m is finer than 1m/],
  ['default', { requests: { cpu: -1 } }, /^resources\.requests\.cpu: -1 is not a positive quantity/],
])('%s refuses %j', (mode, resources, error) => {
  expect(errorsOf(() => render(mode, resources))).toEqual([expect.stringMatching(error)]);
});

test('Go is told both limits, and only those that exist', () => {
  expect(containerOf(render('require', { limits: { cpu: '2500m', memory: '1000Mi' } })).env).toEqual([
    { name: 'GOMAXPROCS', value: '3' },
    { name: 'GOMEMLIMIT', value: '900MiB' },
  ]);
  expect(containerOf(render('default')).env).toEqual([{ name: 'GOMEMLIMIT', value: '230MiB' }]);
});

test('any one side given for a guaranteed pod becomes both', () => {
  const side = fc.constantFrom('requests', 'limits');
  fc.assert(
    fc.property(
      side,
      side,
      fc.integer({ min: 1, max: 999 }),
      fc.integer({ min: 7, max: 1023 }),
      (cpuSide, memorySide, millis, mib) => {
        const given: any = { requests: {}, limits: {} };
        given[cpuSide].cpu = millis / 1000;
        given[memorySide].memory = mib * 2 ** 20;
        expect(resolved('require', given)).toEqual(both({ cpu: `${millis}m`, memory: `${mib}Mi` }));
      },
    ),
    { seed: 19, numRuns: 100 },
  );
});

test.each([
  ['GOMAXPROCS', '1', true],
  ['GOMAXPROCS', '64', false],
  ['GOMEMLIMIT', '200MiB', true],
  ['GOMEMLIMIT', '1GiB', true],
  ['GOMEMLIMIT', '64GiB', false],
  ['GOMEMLIMIT', 'off', false],
])('%s=%s is too small for a heavy load: %s', (name, value, isTooSmall) => {
  const load = { requestsPerSecond: 20_000, openConnections: 20_000 };
  const { warnings } = renderTraefik({ expose: { type: 'ClusterIP' }, load, env: [{ name, value }] });
  expect(warnings.filter((warning) => warning.includes('load needs'))).toEqual(
    isTooSmall ? [expect.stringMatching(`^env: ${name} is ${value}, but load needs`)] : [],
  );
});
