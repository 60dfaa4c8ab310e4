// Builds the GitOps example with the real tools. They need no cluster.
import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { tempFolder } from '../support/cli';
import { ROOT } from '../support/project';
import { programPath } from './harness';
import { useOfflineTools } from './support/offline-tools';

const shell = useOfflineTools();

function generatedExample() {
  const cwd = tempFolder();
  cpSync(join(ROOT, 'examples/gitops'), cwd, { recursive: true, filter: (path) => !path.endsWith('node_modules') });
  expect(shell('sh synth.sh', { cwd })).toMatchObject({ status: 0 });
  const objectsFrom = (line: string) => {
    const { status, stdout, stderr } = shell(line, { cwd });
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    const objects = parseAllDocuments(stdout).flatMap((document) => document.toJS() ?? []);
    return Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
  };
  return { cwd, objectsFrom };
}

test.each([
  ['dev', ['Deployment/traefik']],
  ['staging', ['Deployment/coredns', 'Deployment/traefik']],
  ['prod', ['DaemonSet/traefik', 'Deployment/coredns']],
])('kustomize builds %s to what synth prints', (name, workloads) => {
  const { objectsFrom } = generatedExample();
  const built = objectsFrom(`kustomize build clusters/${name}/manifests`);
  expect(built).toEqual(objectsFrom(`kube-addons synth clusters/${name}/addons.yaml`));
  expect(
    Object.keys(built)
      .filter((key) => /^(Deployment|DaemonSet)/.test(key))
      .sort(),
  ).toEqual(workloads);
});

test('the check for CI fails once a config has changed', () => {
  const { cwd } = generatedExample();
  expect(shell('sh synth.sh --check', { cwd })).toMatchObject({ status: 0, stderr: '' });
  appendFileSync(join(cwd, 'clusters/dev/addons.yaml'), '  replicas: 3\n');
  expect(shell('sh synth.sh --check', { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^clusters\/dev\/manifests\/traefik\.yaml differs from the config\.\nRun/),
  });
});

test("flux builds the example's Kustomization to what synth prints, with labels of its own", () => {
  const { objectsFrom } = generatedExample();
  const flags = '--dry-run --path clusters/prod/manifests --kustomization-file flux/prod.yaml';
  const built = objectsFrom(`${programPath('flux')} build kustomization addons ${flags}`);
  const printed = objectsFrom('kube-addons synth clusters/prod/addons.yaml');
  expect(built).toMatchObject(printed);
  expect(Object.keys(built).sort()).toEqual(Object.keys(printed).sort());
  expect(built['Namespace/traefik'].metadata).toMatchObject({
    labels: { 'kustomize.toolkit.fluxcd.io/name': 'addons' },
    annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' },
  });
});
