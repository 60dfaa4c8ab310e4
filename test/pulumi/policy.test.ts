import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unknownCheckingProxy, UnknownValueError } from '@pulumi/policy/proxy';
import { renderTraefik } from '../../src';
import { checkStack } from '../../src/pulumi';
import { UNKNOWN } from './support';

const nodes = readFileSync(join(__dirname, '../../examples/one-node/nodes.yaml'), 'utf8');
const resourcesOf = (props: object, suffix = '') =>
  renderTraefik({
    expose: { type: 'HostPort', address: 'a.test' },
    placement: { controlPlane: 'allow' },
    ...props,
  }).objects.map((object) => ({
    type: `kubernetes:${object.apiVersion.replace(/^v1/, 'core/v1')}:${object.kind}${suffix}`,
    urn: `urn-of-${object.kind}`,
    props: unknownCheckingProxy({ ...object }),
  }));

function violationsOf(resources: any[], options = {}) {
  const report = jest.fn();
  checkStack(nodes, options)({ resources }, report);
  return report.mock.calls;
}

test('an error is a violation at its resource', () => {
  expect(violationsOf(resourcesOf({ replicas: 1 }))).toEqual([]);
  expect(violationsOf(resourcesOf({ replicas: 2 }))).toEqual([
    [expect.stringMatching(/^Deployment traefik\/traefik: .* \(host-port.*\)$/), 'urn-of-Deployment'],
  ]);
});

test('a warning is one only with strict', () => {
  const resources = resourcesOf({ replicas: 1 });
  resources
    .find(({ urn }) => urn === 'urn-of-Deployment')!
    .props.spec.template.spec.tolerations.push({ operator: 'Exists' });
  expect(violationsOf(resources)).toEqual([]);
  expect(violationsOf(resources, { strict: true })).not.toEqual([]);
});

test('patches and resources of other providers are passed over', () => {
  const bucket = { type: 'aws:s3/bucket:Bucket', urn: 'bucket', props: { metadata: {} } };
  expect(violationsOf([bucket, ...resourcesOf({ replicas: 2 }, 'Patch')])).toEqual([]);
});

test('an unknown value never reads as a pass, and the rest is still judged', () => {
  const props = unknownCheckingProxy({ metadata: { name: 'a' }, data: UNKNOWN });
  const resources = [{ type: 'kubernetes:core/v1:ConfigMap', urn: 'a', props }, ...resourcesOf({ replicas: 2 })];
  const report = jest.fn();
  expect(() => checkStack(nodes)({ resources }, report)).toThrow(UnknownValueError);
  expect(report).toHaveBeenCalledTimes(1);
});
