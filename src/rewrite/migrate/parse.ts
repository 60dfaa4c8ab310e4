import { attempt } from '../../kube/problems';
import { buildTrees } from '../../manifests/build-tree';
import type { Source } from '../../manifests/text';
import type { Node, Scalar } from '../../manifests/tree';
import { mentionsEitherKey, mentionsOldKey } from './spellings';

/** YAML in a string in YAML, and so on. Each level is parsed anew, and deeper ones count as text. */
const EMBEDDING_DEPTH = 4;

export interface ParsedFile {
  documents: Node[];
  /** Every scalar that holds the old key, other than as embedded YAML. */
  mentions: Scalar[];
  /** The nodes that have the old key in them, or in anything that they refer to. */
  holders: Set<Node>;
  /** The documents in each string that holds YAML or JSON with a role key. */
  embedded: Map<Scalar, Node[]>;
}

/** A string is parsed where it lies, indentation and all, so that its offsets are the file's. */
function documentsIn(source: Source, { start, content, text }: Scalar): Node[] | undefined {
  const written = source.text.slice(content.start, content.end);
  const isVerbatim = written === text || (source.text[start] === '>' && !text.includes('#'));
  if (source.text[start] !== '|' && !(isVerbatim && /^\s*[[{]/.test(text))) return undefined;
  const indent = /^ *(?=\S)/m.exec(written)?.[0] ?? '';
  const indentedMarker = new RegExp(String.raw`^(${indent})(---|\.\.\.)(?=\s|$)`, 'gm');
  const piece = { start: content.start, text: written.replace(indentedMarker, '$2$1') };
  const roots = attempt(() => buildTrees(source, 'kubectl', [piece])).value;
  return roots?.some((root) => root.kind !== 'scalar') ? roots : undefined;
}

/** Throws an `InputError` for what is not YAML or JSON, or is past the limits. */
export function parseFile(text: string): ParsedFile {
  const source = { name: '', text };
  const file: ParsedFile = { documents: buildTrees(source), mentions: [], holders: new Set(), embedded: new Map() };

  const searchScalar = (scalar: Scalar, depth: number): boolean => {
    if (!mentionsEitherKey(scalar.text)) return false;
    const roots = depth < EMBEDDING_DEPTH ? documentsIn(source, scalar) : undefined;
    if (roots) file.embedded.set(scalar, roots);
    else if (mentionsOldKey(scalar.text)) file.mentions.push(scalar);
    roots?.forEach((root) => search(root, depth + 1));
    return mentionsOldKey(scalar.text);
  };
  const search = (node: Node, depth: number): boolean => {
    let holdsKey = false;
    if (node.kind === 'alias') holdsKey = file.holders.has(node.target);
    else if (node.kind === 'scalar') holdsKey = searchScalar(node, depth);
    else {
      for (const { key, value } of node.members) {
        if (key && search(key, depth)) holdsKey = true;
        if (search(value, depth)) holdsKey = true;
      }
    }
    if (holdsKey) file.holders.add(node);
    return holdsKey;
  };
  for (const root of file.documents) search(root, 0);
  return file;
}
