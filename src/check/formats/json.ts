import type { CheckReport } from '../report';

/** JSON in pieces, one workload or finding a line: on a large cluster the whole would not fit in a string. */
export function* jsonPieces(report: CheckReport): Generator<string> {
  const { passed, ...lists } = report;
  yield `{\n  "passed": ${passed}`;
  for (const [key, items] of Object.entries<unknown[]>(lists)) {
    yield `,\n  "${key}": [`;
    for (const [index, item] of items.entries()) yield `${index > 0 ? ',' : ''}\n    ${JSON.stringify(item)}`;
    yield items.length > 0 ? '\n  ]' : ']';
  }
  yield '\n}\n';
}
