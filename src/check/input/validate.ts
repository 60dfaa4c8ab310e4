import { apiGroupOf, groupAndKindOf } from '../../kube/pod-spec';
import { refuse, throwIfAny } from '../../kube/problems';
import { SHAPES } from '../../kube/shapes';
import type { KubeObject } from '../../kube/types';
import type { Manifest } from '../../manifests/objects';
import { readObject } from '../../schema/kube-object';

const KNOWN_KINDS = new Map(Object.keys(SHAPES).map((it) => [it.slice(it.indexOf('/') + 1).toLowerCase(), it]));

// Such an object would be skipped as a kind of no interest, and the check would pass without it.
function refuseMisspeltKind({ object, file, lineAt }: Manifest): void {
  const meant = KNOWN_KINDS.get(object.kind.trim().toLowerCase());
  // Custom resources have a dot in their group, and may reuse any name.
  if (!meant || meant === groupAndKindOf(object) || apiGroupOf(object.apiVersion).includes('.')) return;
  const [group, kind] = meant.split('/');
  refuse(
    'unknown-kind',
    `Kubernetes has no ${JSON.stringify(object.kind)} in ${object.apiVersion}. Write kind: ${kind} and apiVersion: ${group && `${group}/`}v1.`,
    { file, line: lineAt?.(['kind']) },
  );
}

/**
 * The object, with every field that the check reads known to have its proper type. An API server has accepted a live
 * object, so an operator or effect that we do not know is a newer one there, and no mistake.
 */
export function validated(manifest: Manifest, isLive: boolean): { object: KubeObject; hasNewerValues: boolean } {
  const { object, file, lineAt } = manifest;
  refuseMisspeltKind(manifest);
  if (isLive && !(groupAndKindOf(object) in SHAPES)) return { object, hasNewerValues: false };
  const { value, problems, unknownChoices } = readObject(object);
  throwIfAny(
    (isLive ? problems : [...problems, ...unknownChoices]).map((problem) => ({
      ...problem,
      file,
      line: lineAt?.(problem.path),
      message: `${problem.message} (${object.kind} ${object.metadata.name})`,
    })),
  );
  return { object: value, hasNewerValues: unknownChoices.length > 0 };
}
