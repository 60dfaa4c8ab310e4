// What objects need to exist, besides themselves.
import { nodeCacheConfigMaps } from '../../distributions/node-local-dns';
import { listAt, type Path, valueAt } from '../../kube/json';
import { apiGroupOf, podTemplateOf } from '../../kube/pod-spec';
import type { KubeObject, PolicyRule } from '../../kube/types';
import { flagsOf } from './autoscalers';
import type { Inventory } from './inventory';

export interface Reference {
  kind: 'Secret' | 'ConfigMap';
  name: string;
  path: Path;
}

const BUILT_IN_GROUP =
  /^\w*$|^(?:admissionregistration|apiextensions|apiregistration|authentication|authorization|certificates|coordination|discovery|events|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration|(?:flowcontrol|internal)\.apiserver)\.k8s\.io$/;

export const isCustomGroup = (group: string): boolean => group !== '*' && !BUILT_IN_GROUP.test(group);
export const isCustomResource = ({ apiVersion }: KubeObject): boolean => isCustomGroup(apiGroupOf(apiVersion));

const rulesOf = (object: KubeObject): Partial<PolicyRule>[] =>
  /^(?:Cluster)?Role$/.test(object.kind) ? (listAt(object, ['rules']) as PolicyRule[]) : [];

/** Whether a role in the input allows something, which an operator or an installer's Job may then do when it starts. */
export function inputAllows({ input }: Inventory, verb: string, resource: string, namespace = ''): boolean {
  const has = (list: string[] | undefined, word: string) => list?.includes(word) || list?.includes('*');
  return ['ClusterRole', 'Role']
    .flatMap((kind) => input.all(`rbac.authorization.k8s.io/${kind}`))
    .filter((role) => role.namespace === '' || role.namespace === namespace)
    .some(({ object }) => rulesOf(object).some((it) => has(it.verbs, verb) && has(it.resources, resource)));
}

/** The Secrets and ConfigMaps without which a workload's pods do not start. */
export function referencesOf(object: KubeObject): Reference[] {
  const template = podTemplateOf(object);
  const found: Reference[] = [];
  const each = (path: Path, visit: (item: Path) => void): void =>
    listAt(object, path).forEach((_, index) => visit([...path, index]));
  const look = (holder: Path, suffix: string): void => {
    for (const [kind, field] of [
      ['Secret', 'secret'],
      ['ConfigMap', 'configMap'],
    ] as const) {
      const path = [...holder, field + suffix];
      const name = valueAt(object, [...path, 'name']) ?? valueAt(object, [...path, 'secretName']);
      if (typeof name === 'string' && !valueAt(object, [...path, 'optional'])) found.push({ kind, name, path });
    }
  };
  if (!template) return found;
  each([...template.path, 'spec', 'volumes'], (volume) => {
    look(volume, '');
    each([...volume, 'projected', 'sources'], (source) => look(source, ''));
  });
  for (const list of ['initContainers', 'containers']) {
    each([...template.path, 'spec', list], (container) => {
      each([...container, 'envFrom'], (source) => look(source, 'Ref'));
      each([...container, 'env'], (variable) => look([...variable, 'valueFrom'], 'KeyRef'));
    });
  }
  return found;
}

/** The custom API groups that a role lets its pods watch. */
export function watchedGroupsOf(object: KubeObject): string[] {
  const watching = rulesOf(object).filter((rule) => listAt(rule, ['verbs']).includes('watch'));
  return [...new Set(watching.flatMap((rule) => listAt(rule, ['apiGroups']).map(String)))].filter(isCustomGroup);
}

/** The ConfigMaps whose contents the check reads: those of node caches, and the policies of proportional autoscalers. */
export function configMapsToRead(objects: readonly KubeObject[]): { name: string; namespace?: string }[] {
  const policies = objects.flatMap((object) => {
    const flag = object.kind === 'Deployment' ? flagsOf(object) : undefined;
    const name = flag?.('target') && flag('configmap');
    return name ? { name, namespace: flag?.('namespace') ?? object.metadata.namespace } : [];
  });
  // Flags may hold variables, which are no names.
  return [...nodeCacheConfigMaps(objects), ...policies].filter((it) => /^[\w.-]+$/.test(`${it.namespace}${it.name}`));
}
