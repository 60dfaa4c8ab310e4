import { hostAccessOf, podSecurityLevelOf } from '../../src/kube/pod-security';
import { hostPortsOf, isGuaranteed, podTemplateOf } from '../../src/kube/pod-spec';

function hardened(pod: any = {}, context = {}, container = {}): any {
  const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] }, ...context };
  return {
    containers: [{ name: 'a', securityContext, ...container }],
    ...pod,
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' }, ...pod.securityContext },
  };
}
const adding = (capability: string) => ({ capabilities: { drop: ['ALL'], add: [capability] } });

describe('Pod Security', () => {
  it.each([
    ['restricted', 'a hardened pod', hardened({ volumes: [{ name: 'a', configMap: {} }] })],
    ['restricted', 'NET_BIND_SERVICE', hardened({}, adding('NET_BIND_SERVICE'))],
    [
      'restricted',
      'a container that inherits through null',
      hardened({}, { runAsNonRoot: null, seccompProfile: null }),
    ],
    ['baseline', 'a plain pod', { containers: [{ name: 'a' }] }],
    ['baseline', 'a plain init container', hardened({ initContainers: [{ name: 'b' }] })],
    ['baseline', 'CHOWN', hardened({}, adding('CHOWN'))],
    ['baseline', 'keeping capabilities', hardened({}, { capabilities: {} })],
    ['baseline', 'escalation', hardened({}, { allowPrivilegeEscalation: undefined })],
    ['baseline', 'root in a container', hardened({}, { runAsUser: 0 })],
    [
      'baseline',
      'root in the pod, though overridden',
      hardened({ securityContext: { runAsUser: 0 } }, { runAsUser: 1 }),
    ],
    [
      'baseline',
      'runAsNonRoot off in the pod, though overridden',
      hardened({ securityContext: { runAsNonRoot: false } }, { runAsNonRoot: true }),
    ],
    ['baseline', 'no seccomp profile', hardened({ securityContext: { seccompProfile: undefined } })],
    ['baseline', 'an NFS volume', hardened({ volumes: [{ name: 'a', nfs: {} }] })],
  ])('is %s for %s', (level, _, pod) => expect(podSecurityLevelOf(pod)).toBe(level));

  it.each([
    ['hostNetwork', hardened({ hostNetwork: true })],
    ['hostPID', hardened({ hostPID: true })],
    ['hostIPC', hardened({ hostIPC: true })],
    ['hostPort', hardened({}, {}, { ports: [{ containerPort: 80, hostPort: 80 }] })],
    ['hostPath', hardened({ volumes: [{ name: 'a', hostPath: { path: '/' } }] })],
    ['privileged', hardened({}, { privileged: true })],
    ['capabilities', hardened({}, adding('NET_RAW'))],
    ['seccompProfile', hardened({}, { seccompProfile: { type: 'Unconfined' } })],
  ])('is privileged for %s', (reason, pod) => {
    expect([podSecurityLevelOf(pod), hostAccessOf(pod)]).toEqual(['privileged', [reason]]);
  });
});

it('finds a pod template only in the API group that has one', () => {
  const job = { kind: 'Job', metadata: { name: 'a' }, spec: { template: { spec: { containers: [] } } } };
  expect(podTemplateOf({ ...job, apiVersion: 'batch/v1' })).toEqual({
    path: ['spec', 'template'],
    labels: {},
    spec: { containers: [] },
  });
  expect(podTemplateOf({ ...job, apiVersion: 'example.com/v1' })).toBeUndefined();
});

it('counts the host ports of containers and sidecars, and every port on the host network', () => {
  const pod = {
    initContainers: [
      { name: 'once', ports: [{ containerPort: 1, hostPort: 1 }] },
      { name: 'sidecar', restartPolicy: 'Always', ports: [{ containerPort: 2, hostPort: 2, protocol: 'UDP' }] },
    ],
    containers: [{ name: 'a', ports: [{ containerPort: 3 }] }],
  };
  expect(hostPortsOf(pod)).toEqual([{ port: 2, protocol: 'UDP', hostIP: '0.0.0.0' }]);
  expect(hostPortsOf({ ...pod, hostNetwork: true }).map(({ port }) => port)).toEqual([2, 3]);
});

it.each([
  [{ limits: { cpu: 1, memory: '1Gi' } }, true],
  [{ limits: { cpu: 1, memory: '1Gi' }, requests: { cpu: '1000m', memory: '1024Mi' } }, true],
  [{ limits: { cpu: 1, memory: '1Gi' }, requests: { cpu: 0 } }, false],
  [{ limits: { memory: '1Gi' }, requests: { cpu: 1 } }, false],
  [undefined, false],
])('%j is guaranteed: %s', (resources: any, expected) => expect(isGuaranteed({ resources })).toBe(expected));
