import { listAt } from '../kube/json';
import type { PodSpec } from '../kube/types';
import { FIRST_UNPRIVILEGED_PORT } from '../kube/well-known';

/** The lowest port that the server may bind. Only root, or a program with a file capability, can use a capability. */
export function lowestBindablePort(pod: PodSpec, { canUseCapability }: { canUseCapability: boolean }): number {
  const own = pod.containers[0]?.securityContext;
  const isGranted = listAt(own, ['capabilities', 'add']).some((it) =>
    /^(?:CAP_)?(?:NET_BIND_SERVICE|ALL)$/i.test(String(it)),
  );
  if (canUseCapability && (own?.privileged || isGranted)) return 0;
  const sysctl = pod.securityContext?.sysctls?.find(({ name }) => name === 'net.ipv4.ip_unprivileged_port_start');
  // The kubelet refuses network sysctls on the host network.
  return sysctl && !pod.hostNetwork ? Number(sysctl.value) : FIRST_UNPRIVILEGED_PORT;
}
