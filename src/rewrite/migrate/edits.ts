import { endOfLine, insertion, type Splice } from '../text';
import { copyOf, reword } from './copy';
import {
  beginsLine,
  breakAt,
  breakBefore,
  commentsIn,
  endsLine,
  inOrder,
  newLineAt,
  skipBlanks,
  skipSpaces,
  skipSpacesBack,
} from './layout';
import type { Collection, Member } from './nodes';
import { type Plan, twinsAfter } from './plan';
import { respell } from './spellings';

/** Where the comma after a member of a flow collection is. */
function commaAfter(text: string, member: Member): number | undefined {
  const offset = skipBlanks(text, member.end);
  return member.parent.isFlow && text[offset] === ',' ? offset : undefined;
}

/** Takes a member out, with its comma, and leaves its comments where it stood. */
function remove(text: string, member: Member, isAtTail: boolean): Splice {
  const comma = commaAfter(text, member);
  const afterComma = comma === undefined ? member.end : comma + 1;
  const commentsUpTo = (end: number): string[] =>
    commentsIn(text, member, end).map((span) => text.slice(span.start, span.end));

  if (beginsLine(text, member.start) && endsLine(text, afterComma)) {
    const end = endOfLine(text, afterComma);
    const comments = commentsUpTo(end);
    if (comments.length > 0) return { start: member.start, end, text: comments.join(newLineAt(text, member.start)) };
    const start = skipSpacesBack(text, member.start);
    if (end < text.length) return { start, end: end + breakAt(text, end).length, text: '' };
    return { start: start - breakBefore(text, start).length, end, text: '' };
  }

  // It shares a line, as in `[a, b]`, or as the first key after a dash does.
  let end = skipBlanks(text, afterComma);
  if (member.parent.isFlow) end = isAtTail || endsLine(text, afterComma) ? afterComma : skipSpaces(text, afterComma);
  const comments = commentsUpTo(end).map((comment) => comment + newLineAt(text, member.start));
  const start = beginsLine(text, member.start) ? member.start : skipSpacesBack(text, member.start);
  if (comments.length > 0) return { start, end, text: (beginsLine(text, start) ? '' : ' ') + comments.join('') };
  return { start: member.parent.isFlow && end === afterComma ? start : member.start, end, text: '' };
}

/** `endsWithComma` says whether the last copy needs one. */
function addToFlow(text: string, member: Member, copies: readonly string[], endsWithComma: boolean): Splice[] {
  const comma = commaAfter(text, member);
  const afterComma = comma === undefined ? member.end : comma + 1;
  const hasOwnLine = beginsLine(text, member.start);
  const isMinified = !/\s/.test(text.slice(member.start - 1, member.end));
  const gap = hasOwnLine ? newLineAt(text, member.start) : isMinified ? '' : ' ';
  // On a line of its own the copy goes after the member's comment, which would otherwise become the copy's.
  const offset = hasOwnLine && endsLine(text, afterComma) ? endOfLine(text, afterComma) : afterComma;
  const added = insertion(offset, copies.map((copy) => gap + copy).join(',') + (endsWithComma ? ',' : ''));
  return comma === undefined ? [insertion(member.end, ','), added] : [added];
}

function editCollection(text: string, { members, isFlow }: Collection, plan: Plan): Splice[] {
  const last = members.findLast((member) => !plan.removed.has(member));
  const hasTrailingComma = members.slice(-1).some((member) => commaAfter(text, member) !== undefined);
  return members.flatMap((member): Splice[] => {
    if (plan.removed.has(member)) return [remove(text, member, !last || member.start > last.start)];
    const copies = twinsAfter(member, last, plan).map(([original, twin]) => copyOf(text, original, twin.rewording));
    const needsComma = member !== last || hasTrailingComma;
    if (copies.length === 0) {
      const comma = needsComma ? undefined : commaAfter(text, member);
      return comma === undefined ? [] : [{ start: comma, end: comma + 1, text: '' }];
    }
    if (isFlow) return addToFlow(text, member, copies, needsComma);
    return copies.map((copy) => insertion(endOfLine(text, member.end), newLineAt(text, member.start) + copy));
  });
}

/** The plan as changes to the text, in order. */
export function editsFor(text: string, plan: Plan): Splice[] {
  const collections = new Set([...plan.removed, ...plan.twins.keys()].map((member) => member.parent));
  // Where an inner list ends with its outer one, the inner one's twin has to come first.
  const innermostFirst = [...collections].sort((a, b) => (b.members[0]?.start ?? 0) - (a.members[0]?.start ?? 0));
  return inOrder([
    ...[...plan.renamed].map((scalar) => reword(text, scalar, respell)),
    ...innermostFirst.flatMap((collection) => editCollection(text, collection, plan)),
  ]);
}
