import { renderCoreDns, renderTraefik } from '../../src';
import { containerOf, errorsOf, only, podOf, workloadsOf } from '../support/objects';

const SURGE = { maxSurge: 1, maxUnavailable: 0 };
const MAKE_ROOM = { maxSurge: 0, maxUnavailable: 1 };

const traefik = (type, props = {}) => renderTraefik({ expose: { type, address: 'edge.example' }, ...props });
const rollingOf = (result) => {
  const { strategy, updateStrategy } = workloadsOf(result)[0].spec;
  return (strategy ?? updateStrategy).rollingUpdate;
};
const onControlPlaneNodes = (controlPlaneNodes) => ({
  cluster: { controlPlaneNodes },
  placement: { controlPlane: 'require' },
});

test.each(['Deployment', 'DaemonSet'])('a %s surges, unless its pods hold host ports', (kind) => {
  expect(rollingOf(traefik('ClusterIP', { kind }))).toEqual(SURGE);
  expect(rollingOf(traefik('HostPort', { kind }))).toEqual(MAKE_ROOM);
});

test('replicas that repel each other make room first, and those that repel others surge', () => {
  const repelling = (matchLabels) => {
    const term = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels } };
    return renderCoreDns({
      placement: { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } },
    });
  };
  expect(rollingOf(repelling({ 'k8s-app': 'kube-dns' }))).toEqual(MAKE_ROOM);
  expect(rollingOf(repelling({ app: 'database' }))).toEqual(SURGE);
});

test('under a hard spread an old pod goes first, and its place counts as free', () => {
  const placement = { controlPlane: 'require', spread: 'require' };
  for (const result of [traefik('ClusterIP', { placement }), renderCoreDns({ placement, hpa: { maxReplicas: 4 } })]) {
    expect(rollingOf(result)).toEqual(MAKE_ROOM);
    expect(podOf(result).topologySpreadConstraints).toEqual([
      expect.not.objectContaining({ matchLabelKeys: expect.anything() }),
    ]);
  }
  const lone = traefik('ClusterIP', { placement, replicas: 1 });
  expect(rollingOf(lone)).toEqual(SURGE);
  expect(podOf(lone).topologySpreadConstraints).toMatchObject([{ matchLabelKeys: ['pod-template-hash'] }]);
});

test('a pod gives up its claim before its successor needs it, and two that share one by default are warned of', () => {
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  expect(rollingOf(traefik('ClusterIP', { volumes, replicas: 1 }))).toEqual(MAKE_ROOM);
  expect(traefik('ClusterIP', { volumes }).warnings).toEqual([expect.stringMatching(/^replicas: .*ReadWriteOnce/)]);
  expect(traefik('ClusterIP', { volumes, replicas: 2 }).warnings).toEqual([]);
});

test('a lone replica on host ports is warned of the gap', () => {
  expect(traefik('HostPort', { replicas: 1, placement: { controlPlane: 'require' } }).warnings).toEqual([
    expect.stringMatching(/^replicas: .*causes downtime/),
  ]);
  expect(traefik('ClusterIP', { replicas: 1 }).warnings).toEqual([]);
});

test('host port replicas follow the number of control plane nodes', () => {
  expect(only(traefik('HostPort', onControlPlaneNodes(1)), 'Deployment').spec.replicas).toBe(1);
  expect(only(traefik('HostPort', onControlPlaneNodes(3)), 'Deployment').spec.replicas).toBe(2);
  expect(errorsOf(() => traefik('HostPort', { ...onControlPlaneNodes(2), replicas: 3 }))).toEqual([
    expect.stringMatching(/^replicas: 3 replicas cannot all run/),
  ]);
  expect(traefik('HostPort', { ...onControlPlaneNodes(2), hpa: { maxReplicas: 3 } }).warnings).toEqual([
    expect.stringMatching(/^hpa\.maxReplicas: .*more replicas than can run/),
  ]);
});

test('replicas that leave addresses unserved are warned of', () => {
  expect(traefik('HostPort', onControlPlaneNodes(3)).warnings).toEqual([
    expect.stringMatching(/^replicas: only 2 of the 3/),
  ]);
  expect(traefik('HostPort', { ...onControlPlaneNodes(3), kind: 'DaemonSet' }).warnings).toEqual([]);
  expect(traefik('ClusterIP', { replicas: 0 }).warnings).toEqual([expect.stringMatching(/^replicas: is 0/)]);
});

test('the drain delay and the grace period move together', () => {
  const ingress = traefik('ClusterIP', { drainSeconds: 40, timeouts: { shutdownSeconds: 100 } });
  expect(containerOf(ingress).args).toContain('--entrypoints.web.transport.lifecycle.requestacceptgracetimeout=40s');
  expect(podOf(ingress).terminationGracePeriodSeconds).toBe(145);

  const dns = renderCoreDns({ drainSeconds: 40 });
  expect(JSON.stringify(only(dns, 'Deployment').spec.template.metadata)).toContain('lameduck 40s');
  expect(podOf(dns).terminationGracePeriodSeconds).toBe(50);
});

test.each([
  ['1.26', undefined],
  ['1.27', 'AlwaysAllow'],
])('on %s the budget lets one pod go, with the unhealthy pod policy %s', (kubernetesVersion, policy) => {
  const result = renderCoreDns({ replicas: 1, cluster: { kubernetesVersion } });
  const { selector } = only(result, 'Deployment').spec;
  expect(only(result, 'PodDisruptionBudget').spec).toEqual({
    maxUnavailable: 1,
    selector,
    unhealthyPodEvictionPolicy: policy,
  });
});

test('two ways of scaling are refused', () => {
  expect(errorsOf(() => traefik('ClusterIP', { kind: 'DaemonSet', replicas: 2, hpa: { maxReplicas: 3 } }))).toEqual([
    'hpa: cannot be used with kind: DaemonSet, because both decide the number of pods. Keep one.',
    'replicas: cannot be used with kind: DaemonSet, because both decide the number of pods. Keep one.',
  ]);
});
