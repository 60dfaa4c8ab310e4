import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as kplus from 'cdk8s-plus-27';
import { buildNodes, checkManifests as checkPlain, formatCheckReport, toYaml } from '../../src';
import { checkManifests, placeWorkloads, Traefik } from '../../src/cdk8s';
import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../../src/kube/well-known';
import { tempFolder } from '../support/cli';
import { errorsOf } from '../support/objects';
import { ROOT, tryIn } from '../support/project';
import { captureWarnings, newChart } from './support';

captureWarnings();
const PROPS = { expose: { type: 'HostPort' }, replicas: 3, placement: { controlPlane: 'require' } } as const;

test('a chart or an app is checked, and a finding names its construct', () => {
  const chart = newChart();
  new Traefik(chart, 'ingress', PROPS);
  expect(checkManifests(chart.node.root, buildNodes({ controlPlane: 3 })).passed).toBe(true);
  const report = checkManifests(chart, buildNodes({ controlPlane: 2, workers: 5 }));
  expect(report.findings).toContainEqual(
    expect.objectContaining({ severity: 'error', file: 'chart/ingress/workload' }),
  );
  expect(formatCheckReport(report)).toContain('chart/ingress/workload');
  expect(formatCheckReport(report)).not.toContain('undefined');
});

test('it sees the placement of a workload that was added later, and fails as the synthesis would', () => {
  const chart = newChart();
  placeWorkloads(chart, { placement: { controlPlane: 'require' } });
  const nodes = buildNodes({ controlPlane: 1, workers: 1 });
  expect(errorsOf(() => checkManifests(chart, nodes)).join()).toContain('finds no object');
  new kplus.Deployment(chart, 'web', { containers: [{ image: 'a' }] });
  expect(checkManifests(chart, nodes).workloads[0]!.eligibleNodes).toEqual(['cp1']);
});

test('buildNodes numbers the nodes across pools, and taints them as kubeadm of that version does', () => {
  const nodes: any[] = buildNodes({ workers: [{ count: 1, cpu: 8, labels: { a: 'b' } }, { count: 1 }] });
  expect(nodes.map(({ metadata, status }) => [metadata.name, metadata.labels.a, status.allocatable.cpu])).toEqual([
    ['worker1', 'b', '8'],
    ['worker2', undefined, '2'],
  ]);
  const taintsOf = (kubernetesVersion) =>
    (buildNodes({ controlPlane: 1, kubernetesVersion })[0] as any).spec.taints.map(({ key }) => key);
  expect(['1.23', '1.24', '1.25'].map(taintsOf)).toEqual([
    [LEGACY_ROLE_KEY],
    [CONTROL_PLANE_KEY, LEGACY_ROLE_KEY],
    [CONTROL_PLANE_KEY],
  ]);
});

describe('the validation plugin, under the real cdk8s synth', () => {
  function synthWith(cluster: string) {
    const validations = [
      { package: './node_modules/kube-addons', class: 'Cdk8sValidation', version: '0.0.0', properties: { cluster } },
    ];
    const folder = tempFolder({
      'cdk8s.yaml': JSON.stringify({ language: 'typescript', app: 'node main.js', validations }),
      'main.js': `const { App, Chart } = require('cdk8s');
        const app = new App();
        new (require('kube-addons/cdk8s').Traefik)(new Chart(app, 'edge'), 'ingress', ${JSON.stringify(PROPS)});
        app.synth();`,
      'two.yaml': toYaml(buildNodes({ controlPlane: 2 })),
      'three.yaml': toYaml(buildNodes({ controlPlane: 3 })),
      'node_modules/.keep': '',
    });
    symlinkSync(ROOT, join(folder, 'node_modules/kube-addons'));
    symlinkSync(join(ROOT, 'node_modules/cdk8s'), join(folder, 'node_modules/cdk8s'));
    const { status, stdout, stderr } = tryIn(folder, join(ROOT, 'node_modules/.bin/cdk8s'), 'synth');
    return { failed: status !== 0, output: stdout + stderr };
  }

  test.each([
    ['three.yaml', false, /success/],
    ['two.yaml', true, /Construct Path: edge\/ingress\/[^]*Deployment traefik\/traefik, line \d+/],
    ['absent.yaml', true, /Recommendation: absent\.yaml: /],
  ])('with the nodes in %s', (cluster, failed, output) => {
    expect(synthWith(cluster)).toEqual({ failed, output: expect.stringMatching(output) });
  });
});

test('the function of the main entry sends a chart to this one', () => {
  expect(errorsOf(() => checkPlain(newChart() as any, buildNodes({ workers: 1 })))).toEqual([
    expect.stringContaining('from kube-addons/cdk8s'),
  ]);
});
