import type * as pulumi from '@pulumi/pulumi';
import type { KubeObject } from '../kube/types';
import { resourceClassOf } from './kinds';
import type { LateRender } from './late-render';
import { prerequisitesOf } from './order';
import type { PartialRender } from './partial-render';
import { replacementOptions } from './replacement';

/**
 * Declares one typed resource for each of an add-on's objects, at once. Each waits only for the Outputs that it uses.
 * The few whose existence depends on an Output's value join the result when that is known.
 */
export function createChildren(
  name: string,
  late: LateRender,
  dependencies: Record<string, string[]> | undefined,
  optionsOf: (role: string) => pulumi.CustomResourceOptions,
): Record<string, pulumi.CustomResource> {
  const resources: Record<string, pulumi.CustomResource> = {};

  function declare(role: string, render: PartialRender): pulumi.CustomResource {
    const object = render.roles[role] as KubeObject;
    const possible = render.possibleValuesAt([role]).filter((it) => it !== undefined) as KubeObject[];
    const fields = [...new Set(possible.flatMap(Object.keys))].map((key) => [key, late.inputAt([role, key], [role])]);
    const dependsOn = late
      .settledAt([role])
      .then((settled) =>
        [...prerequisitesOf(settled.roles[role] ?? object, settled.roles), ...(dependencies?.[role] ?? [])]
          .filter((other) => other in settled.roles)
          .map((other) => resourceOf(other, settled)),
      );
    const args = { ...Object.fromEntries(fields), apiVersion: object.apiVersion, kind: object.kind } as object;
    const options = { ...optionsOf(role), ...replacementOptions(object.kind, possible), dependsOn };
    void late.verify(role);
    return new (resourceClassOf(object))(`${name}-${role}`, args, options);
  }
  const resourceOf = (role: string, render: PartialRender) => (resources[role] ??= declare(role, render));

  const isCertain = (role: string): boolean => late.first.possibleValuesAt([role]).every(Boolean);
  for (const role of Object.keys(late.first.roles).filter(isCertain)) resourceOf(role, late.first);
  // This comes even when inputs are unknown, so a preview has the rest too.
  void late.complete().then((render) => Object.keys(render.roles).forEach((role) => resourceOf(role, render)));
  return resources;
}
