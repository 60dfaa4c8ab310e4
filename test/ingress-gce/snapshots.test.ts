import { toYaml } from '../../src';
import { CONTROL_PLANE_MODES } from '../../src/placement/schema';
import { workloadsOf } from '../support/objects';
import { CREDENTIALS, HOST_CONF, HOST_KEY, render } from './support';

// Without this, Jest would wrap the YAML in quotes.
expect.addSnapshotSerializer({ test: (value) => typeof value === 'string', serialize: (value) => value });

test('every object, with a key in a Secret', () => {
  expect(toYaml(render({ project: 'my-project', zone: 'europe-west1-b' }).objects)).toMatchSnapshot();
});

test.each(CONTROL_PLANE_MODES)('the workloads with controlPlane: %s', (controlPlane) => {
  expect(toYaml(workloadsOf(render({ placement: { controlPlane } })))).toMatchSnapshot();
});

test.each([
  ['a key on the host', HOST_KEY],
  ['a gce.conf on the host', HOST_CONF],
  ["the node's service account", { credentials: CREDENTIALS.NodeServiceAccount }],
])('the namespace and controller with %s', (_, props) => {
  const result = render(props);
  expect(toYaml([result.objects[0], workloadsOf(result)[0]])).toMatchSnapshot();
});
