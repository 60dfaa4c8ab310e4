import { inOrder, type Splice, spliceMembers } from '../../manifests/splices';
import type { Member } from '../../manifests/tree';
import { copyOf, reword } from './copy';
import { type Plan, twinsAfter } from './plan';
import { respell } from './spellings';

/** The plan as changes to the text, in order. */
export function editsFor(text: string, plan: Plan): Splice[] {
  const collections = new Set([...plan.removed, ...plan.twins.keys()].map((member) => member.parent));
  const innermostFirst = [...collections].sort((a, b) => b.start - a.start);
  const copiesAfter = (member: Member, last: Member): string[] =>
    twinsAfter(member, last, plan).map(([original, twin]) => copyOf(text, original, twin.rewording));
  return inOrder([
    ...[...plan.renamed].map((scalar) => reword(text, scalar, respell)),
    ...innermostFirst.flatMap((collection) => spliceMembers(text, collection, copiesAfter, plan.removed)),
  ]);
}
