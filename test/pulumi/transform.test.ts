import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { valueAt, withValueAt } from '../../src/kube/json';
import { CoreDns, placeWorkloads } from '../../src/pulumi';
import { placeObject, readPlaceOptions } from '../../src/rewrite/place';
import { computed, masked, revealed, runProgram, serialized, UNKNOWN } from './support';

const DEPLOYMENT = 'kubernetes:apps/v1:Deployment';
const options = { placement: { controlPlane: 'require', spread: 'prefer' }, qos: 'guaranteed' } as const;
const labels = { app: 'web' };
const resources = { requests: { cpu: '100m' }, limits: { memory: '64Mi' } };
const template = {
  metadata: { labels },
  spec: { tolerations: [{ key: 'own', operator: 'Exists' }], containers: [{ name: 'web', image: 'web:1', resources }] },
};
const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', labels },
  spec: { replicas: 2, selector: { matchLabels: labels }, template },
};

const placed = (object: any, given: any = options): any => placeObject(object, readPlaceOptions(given).settings).object;
const wrapAt = (object: object, path: string, wrap: (value: any) => unknown) =>
  withValueAt(object, path.split('.'), wrap(valueAt(object, path.split('.'))));
// How the engine hands a secret to a transform.
const engineSecret = (value: unknown) => ({ [pulumi.runtime.specialSigKey]: pulumi.runtime.specialSecretSig, value });

/** Calls the transform as the engine does, and gives what would be sent back. */
async function transformed(type: string, props: () => any, given: any = options, preview = false) {
  const opts = { protect: true };
  const { result, warnings } = await runProgram(
    () => {
      const returned = (placeWorkloads(given) as any)({ custom: true, type, name: 'it', props: props(), opts });
      if (returned) expect(returned.opts).toBe(opts);
      return returned && serialized(returned.props);
    },
    { preview },
  );
  return { sent: await result, warnings };
}

test('gives plain props what place gives, and leaves the original alone', async () => {
  const before = JSON.stringify(deployment);
  const { sent } = await transformed(DEPLOYMENT, () => deployment);
  expect(sent).toEqual(placed(deployment));
  expect(sent.spec.template.spec.affinity.nodeAffinity).toBeDefined();
  expect(JSON.stringify(deployment)).toBe(before);
  expect((await transformed(DEPLOYMENT, () => sent)).sent).toBeUndefined();
});

describe.each([
  'metadata',
  'spec',
  'spec.selector',
  'spec.template',
  'spec.template.spec',
  'spec.template.spec.tolerations',
  'spec.template.spec.tolerations.0.key',
  'spec.template.spec.containers.0.resources.limits.memory',
])('with %s wrapped', (path) => {
  test.each<[string, (value: any) => unknown]>([
    ['an Output', computed],
    ['a promise', (value) => Promise.resolve(value)],
    ['a secret', pulumi.secret],
    ["the engine's secret", engineSecret],
  ])('in %s, the result is the same', async (_, wrap) => {
    const { sent } = await transformed(DEPLOYMENT, () => wrapAt(deployment, path, wrap));
    expect(revealed(sent)).toEqual(placed(deployment));
  });
});

test.each([pulumi.secret, engineSecret])('a secret stays secret (%#)', async (wrap: any) => {
  for (const path of ['spec', 'spec.template.spec.tolerations.0.key']) {
    const { sent } = await transformed(DEPLOYMENT, () => wrapAt(deployment, path, wrap));
    expect(JSON.stringify(masked(sent))).not.toContain('"own"');
    expect(masked(sent).metadata).toEqual(deployment.metadata);
  }
});

test.each([computed, () => pulumi.unknown])('an unknown hides only what follows from it (%#)', async (wrap: any) => {
  const preview = async (path: string) =>
    (await transformed(DEPLOYMENT, () => wrapAt(deployment, path, wrap), options, true)).sent.spec.template.spec;
  const { affinity, tolerations, containers } = placed(deployment).spec.template.spec;
  expect(await preview('spec.template.spec.containers.0.image')).toMatchObject({ affinity, tolerations });
  expect(await preview('spec.template.spec.tolerations')).toMatchObject({ containers, tolerations: UNKNOWN });
});

describe.each([false, true])('selection (with Outputs: %s)', (hasOutputs) => {
  const result = async (type: string, object: any, given: object = {}) => {
    const props = () => (hasOutputs ? wrapAt(object, 'spec', pulumi.output) : object);
    return (await transformed(type, props, { ...options, ...given })).sent ?? object;
  };

  test('Pods, CronJobs and custom resources that are asked for', async () => {
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p', labels }, spec: template.spec };
    const cron = { ...pod, apiVersion: 'batch/v1', kind: 'CronJob', spec: { jobTemplate: { spec: { template } } } };
    const rollout = { ...deployment, apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout' };
    const [type, kinds] = ['kubernetes:argoproj.io/v1alpha1:Rollout', ['Rollout']];
    expect(await result('kubernetes:core/v1:Pod', pod)).toEqual(placed(pod));
    expect(await result('kubernetes:batch/v1:CronJob', cron)).toEqual(placed(cron));
    expect(await result(type, rollout, { kinds })).toEqual(placed(rollout, { ...options, kinds }));
    expect(await result(type, rollout)).toEqual(rollout);
  });

  test('by kind, name and label; an object that Pulumi names goes by its resource', async () => {
    for (const miss of [
      { kinds: ['Job'] },
      { names: ['other'] },
      { labels: { app: 'other' } },
      { exclude: { names: ['web'] } },
      { exclude: { labels } },
    ]) {
      expect(await result(DEPLOYMENT, deployment, miss)).toEqual(deployment);
    }
    expect(await result(DEPLOYMENT, deployment, { names: ['web'], labels })).toEqual(placed(deployment));
    const { metadata, ...unnamed } = deployment;
    expect(await result(DEPLOYMENT, unnamed, { names: ['it'] })).toEqual({ ...unnamed, spec: placed(deployment).spec });
  });

  test('default resources reach a container that has none', async () => {
    const bare = wrapAt(deployment, 'spec.template.spec.containers.0.resources', () => ({}));
    const given = { qos: undefined, defaultResources: { cpu: '10m' } };
    expect(await result(DEPLOYMENT, bare, given)).toEqual(placed(bare, { ...options, ...given }));
    expect(JSON.stringify(placed(bare, { ...options, ...given }))).toContain('10m');
  });

  test.each(['kubernetes:apps/v1:DeploymentPatch', 'aws:ecs/service:Service'])('%s is left alone', async (type) => {
    expect(await result(type, deployment)).toEqual(deployment);
  });
});

test('warns that a Helm Release is out of reach', async () => {
  expect(await transformed('kubernetes:helm.sh/v3:Release', () => ({ chart: 'nginx' }))).toEqual({
    sent: undefined,
    warnings: [expect.stringMatching(/^the Helm Release it was not placed/)],
  });
});

test('refuses bad options, and a conflict with the pod', async () => {
  expect(() => placeWorkloads({ placement: { controlPlane: 'requir' as any } })).toThrow('Did you mean require?');
  expect(() => placeWorkloads({ placement: pulumi.output({}) as any })).toThrow(/^placement: is an Output/);
  const avoid = { placement: { controlPlane: 'avoid' } };
  await expect(transformed(DEPLOYMENT, () => placed(deployment), avoid)).rejects.toThrow('already requires control');
});

test.each([false, true])('a nearer one overrides a wider one, key by key (with Outputs: %s)', async (hasOutputs) => {
  const wide = { controlPlane: 'require', priorityClassName: 'high' } as const;
  const { named } = await runProgram(() => {
    const parent = new pulumi.ComponentResource(
      'test:index:Platform',
      'platform',
      {},
      { transformations: [placeWorkloads({ placement: wide })] },
    );
    const props = hasOutputs ? wrapAt(deployment, 'spec', computed) : deployment;
    const near = (names: string[]) => [placeWorkloads({ placement: { controlPlane: 'avoid' }, names })];
    new k8s.apps.v1.Deployment('near', props, { parent, transformations: near(['web']) });
    new k8s.apps.v1.Deployment('missed', props, { parent, transformations: near(['other']) });
  });
  expect(named('near').inputs).toEqual(placed(deployment, { placement: { ...wide, controlPlane: 'avoid' } }));
  expect(named('missed').inputs).toEqual(placed(deployment, { placement: wide }));
});

test('as a transformation, it places children but not our own add-ons', async () => {
  const { named } = await runProgram(() => {
    const transformations = [placeWorkloads(options)];
    const parent = new pulumi.ComponentResource('test:index:Platform', 'platform', {}, { transformations });
    new k8s.apps.v1.Deployment('web', wrapAt(deployment, 'spec.replicas', computed), { parent });
    new CoreDns('plain', {}, { parent });
    new CoreDns('late', { clusterIP: computed('10.96.0.10') }, { parent });
  });
  expect(named('web').inputs).toEqual(placed(deployment));
  for (const name of ['plain', 'late']) {
    expect(named(`${name}-workload`).inputs.spec.template.spec.affinity?.nodeAffinity).toBeUndefined();
  }
});
