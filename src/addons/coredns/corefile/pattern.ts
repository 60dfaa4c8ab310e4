/** Why CoreDNS would refuse a rewrite from this regular expression to this name. */
export function whyBadPattern(from: string, to: string): { side: 'from' | 'to'; message: string } | undefined {
  // Go's syntax is JavaScript's, but for literal spans, flags and the spelling of named groups.
  const unescaped = from.replace(/\\Q.*?(?:\\E|$)|\\.|\(\?P?<\w+>|\(\?[imsU-]+[:)]/g, (piece) => {
    if (piece.startsWith('\\')) return /^\\[1-9]$/.test(piece) ? piece : 'x';
    return piece.endsWith(')') ? '' : piece.endsWith('>') ? '(' : '(?:';
  });
  // What a class holds does not matter here.
  const plain = unescaped.replace(/\[\^?\]?(?:\[:\^?\w+:\]|(?!\[:\^?\w+:\])[^\]])*\]/g, 'x');
  if (/\\[1-9](?!\d)|\(\?<?[=!]/.test(plain)) {
    return {
      side: 'from',
      message:
        "has a lookahead, lookbehind or backreference, which Go's regular expressions do not support. Remove it.",
    };
  }

  let groups: number;
  try {
    // The empty choice matches at once, so the user's expression is compiled and never run.
    groups = (new RegExp(`|${plain}`).exec('')?.length ?? 1) - 1;
  } catch {
    return { side: 'from', message: 'is not a regular expression. Check its brackets, and write .* for any text.' };
  }
  const used = new Set([...to.matchAll(/\{(\d+)\}/g)].map(([, index]) => Number(index)));
  if (used.size <= groups && [...used].every((index) => index <= groups)) return undefined;
  return {
    side: 'to',
    message: `uses more groups than the expression in "from" has (${groups}). Put each group in parentheses there.`,
  };
}
