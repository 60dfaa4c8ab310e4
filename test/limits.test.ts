import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toYamlDocument } from '../src/kube/yaml/write';
import { tempFolder } from './support/cli';
import { excessiveInput, HEAP_CAP } from './support/excessive-input';

const COMMAND = join(__dirname, '../lib/bin/kube-addons.js');

test.each(excessiveInput(tempFolder()))('$name is refused under a memory cap', ({ args, cause }) => {
  const { status, stdout, stderr } = spawnSync(process.execPath, [HEAP_CAP, COMMAND, ...args], { encoding: 'utf8' });
  expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(cause) });
});

// An eighth of a 120 MiB snapshot, in an eighth of a 1 GiB heap.
test('a YAML snapshot of 15 MiB is checked in a heap of 128 MiB', () => {
  const env = Array.from({ length: 30 }, (_, index) => ({ name: `VARIABLE_${index}`, value: `value-${index}` }));
  const containers = [{ name: 'app', args: ['cat <<EOF\n€\nEOF\n'], env }];
  const pod = toYamlDocument([{ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'NAME' }, spec: { containers } }]);
  const pods = Array.from({ length: (15 * 2 ** 20) / pod.length }, (_, index) => pod.replace('NAME', `p${index}`));
  const snapshot = join(tempFolder(), 'pods.yaml');
  writeFileSync(snapshot, `apiVersion: v1\nkind: List\nitems:\n${pods.join('')}`);

  const clusters = [snapshot, join(__dirname, '../examples/one-node/nodes.yaml')].map((path) => `--cluster=${path}`);
  const input = 'placement: { controlPlane: allow }\ncoreDns: { replicas: 1 }';
  const { stdout } = spawnSync(process.execPath, [HEAP_CAP, COMMAND, 'check', '-', ...clusters], {
    input,
    encoding: 'utf8',
  });
  expect(stdout).toContain('1 of 1 workload fits');
});
