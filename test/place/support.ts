import { CONTROL_PLANE_KEY, CRITICAL_ADDONS_KEY, LEGACY_ROLE_KEY } from '../../src/kube/well-known';

export const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
export const exists = (key: string) => ({ key, operator: 'Exists' });
export const OURS = [CONTROL_PLANE_KEY, LEGACY_ROLE_KEY, CRITICAL_ADDONS_KEY].map(exists);
export const mode = (controlPlane, rest = {}): any => ({ placement: { controlPlane }, ...rest });

export const requiring = (...terms: object[][]) => ({
  nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: terms.map((matchExpressions) => ({ matchExpressions })) } },
});

export function workload(pod = {}, { apiVersion = 'apps/v1', kind = 'Deployment', ...metadata }: any = {}): any {
  const labels = { app: 'web' };
  return {
    apiVersion,
    kind,
    metadata: { name: 'web', namespace: 'shop', ...metadata },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels: { ...labels, release: 'a' } }, spec: { containers: [{ name: 'web' }], ...pod } },
    },
  };
}

export const podOf = (object) => object.spec.template.spec;
