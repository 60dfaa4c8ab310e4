import { isDeepStrictEqual } from 'node:util';
import { InputError, mapTogether, refuse } from '../../kube/problems';
import { readEvents, type Source, splitJsonValues } from '../../kube/yaml/read';
import { applySplices, type Splice } from '../text';
import { type Document, documentsOf, locating } from './documents';
import { splicesFor } from './splice';
import { type Node, treesOf } from './tree';

const BYTE_ORDER_MARKS = /^\ufeff/gm;

/** Each document's tree, with the piece of the text that it is in. Only JSON values in a row make several pieces. */
function treesIn(name: string, text: string): { root: Node; piece: string; offset: number }[] {
  let end = 0;
  return splitJsonValues(text).flatMap((piece) => {
    const offset = (end += piece.length) - piece.length;
    return treesOf(readEvents({ name, text: piece }), piece).map((root) => ({ root, piece, offset }));
  });
}

function means(source: Source, values: readonly unknown[]): boolean {
  try {
    return isDeepStrictEqual(
      documentsOf(source).map(({ value }) => value),
      values,
    );
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** The text with the least change that gives its documents new values. The result is read back to make sure. */
export function rewrite({ name, text }: Source, documents: readonly Document[], values: readonly unknown[]): string {
  if (documents.every(({ value }, index) => value === values[index])) return text;
  const trees = treesIn(name, text.replace(BYTE_ORDER_MARKS, ''));
  const marks = [...text.matchAll(BYTE_ORDER_MARKS)].map(({ index }, earlier) => index - earlier);
  const withMarks = (offset: number): number => offset + marks.filter((mark) => mark <= offset).length;

  const splices = mapTogether(documents, (document, index): Splice[] => {
    const tree = trees[index];
    if (!tree || document.value === values[index]) return [];
    const found = locating(document, [], () => splicesFor(tree.piece, tree.root, document.value, values[index]));
    return found.map((it) => ({
      ...it,
      start: withMarks(tree.offset + it.start),
      end: withMarks(tree.offset + it.end),
    }));
  });
  // Splices at one offset keep their order, which puts inner entries before outer ones.
  const inOrder = splices.flat().sort((a, b) => a.start - b.start);
  const result = applySplices(text, inOrder);
  if (!means({ name, text: result }, values)) {
    refuse('cannot be edited without changing its meaning. Write its pod specs without tags, "?" keys or anchors.', {
      file: name,
    });
  }
  return result;
}
