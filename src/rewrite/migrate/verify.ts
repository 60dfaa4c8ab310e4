import { type Collection, mergedBy, type Node, resolve, type Scalar } from '../../manifests/tree';
import type { ParsedFile } from './parse';
import { type Plan, type Rewording, twinsAfter } from './plan';
import { respell } from './spellings';

/** Values as Kubernetes reads them. A scalar is its text, after a mark for whether YAML may make a number of it. */
type Meaning = string | Meaning[] | Map<string, Meaning>;

const NO_CHANGE: Plan = { renamed: new Set(), removed: new Set(), twins: new Map(), steps: [], outcomes: new Map() };

/** Reads nodes as they would be after a plan. It works on values and knows nothing of how the text is edited. */
class Reader {
  private readonly shared = new Map<Node, Meaning>();

  constructor(
    private readonly file: ParsedFile,
    private readonly plan: Plan,
    private readonly rewording?: Rewording,
  ) {}

  read(node: Node): Meaning {
    const resolved = resolve(node);
    const meaning = this.shared.get(resolved) ?? this.readAnew(resolved);
    if (resolved.aliases) this.shared.set(resolved, meaning);
    return meaning;
  }

  private readAnew(node: Scalar | Collection): Meaning {
    if (node.kind !== 'scalar') return node.kind === 'mapping' ? this.mapping(node) : this.list(node);
    const embedded = this.file.embedded.get(node);
    if (embedded) return embedded.map((root) => this.read(root));
    return `${node.tag ?? (node.style === 'plain' ? '?' : '!')} ${this.textOf(node)}`;
  }

  private textOf(scalar: Scalar): string {
    const change = this.plan.renamed.has(scalar) ? respell : this.rewording?.get(scalar);
    return change?.(scalar.text) ?? scalar.text;
  }

  private mapping({ members }: Collection): Meaning {
    const fields = new Map<string, Meaning>();
    for (const member of members.filter((it) => !this.plan.removed.has(it))) {
      const bases = mergedBy(member)?.map((base) => this.read(base));
      if (!bases && member.key) fields.set(this.textOf(resolve(member.key) as Scalar), this.read(member.value));
      for (const base of bases ?? []) if (base instanceof Map) base.forEach((value, name) => fields.set(name, value));
    }
    return fields;
  }

  private list({ members }: Collection): Meaning {
    const staying = members.filter((it) => !this.plan.removed.has(it));
    return staying.flatMap((member) => [
      this.read(member.value),
      ...twinsAfter(member, staying.at(-1), this.plan).map(([original, { rewording }]) =>
        new Reader(this.file, NO_CHANGE, rewording).read(original.value),
      ),
    ]);
  }
}

/** Whether the documents of the rewritten text hold what the plan meant, and nothing else has changed. */
export function meansWhatWasPlanned(before: ParsedFile, plan: Plan, after: ParsedFile): boolean {
  // What aliases share is compared once.
  const matched = new Map<Meaning, Meaning>();
  const same = (a: Meaning, b: Meaning | undefined): boolean => {
    if (typeof a === 'string' || b === undefined || typeof b === 'string') return a === b;
    if (matched.get(a) === b) return true;
    matched.set(a, b);
    if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((it, i) => same(it, b[i]));
    return b instanceof Map && a.size === b.size && [...a].every(([name, value]) => same(value, b.get(name)));
  };
  const read = (file: ParsedFile, reader: Reader): Meaning => file.documents.map((root) => reader.read(root));
  return same(read(before, new Reader(before, plan)), read(after, new Reader(after, NO_CHANGE)));
}
