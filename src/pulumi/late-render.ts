import { isDeepStrictEqual } from 'node:util';
import type { Path } from '../kube/json';
import type { Problem } from '../kube/problems';
import { plainValueNeeded, settle } from './inputs';
import { PartialRender } from './partial-render';
import type { LateInput, Source } from './variations';

/** Renders an add-on again as its Outputs settle, and waits for no Output that the caller does not need. */
export class LateRender {
  private readonly renders = new Map<string, Promise<PartialRender>>();

  constructor(
    private readonly source: Source,
    /** The render before any Output has settled. */
    readonly first: PartialRender,
    private readonly failOn: (problems: readonly Problem[]) => void,
  ) {}

  /** A render in which every input has settled. */
  complete(): Promise<PartialRender> {
    return this.after(this.first.inputs);
  }

  /** A render in which the inputs that a value follows from have settled. */
  async settledAt(path: Path): Promise<PartialRender> {
    let render = this.first;
    // One input's value can make another one matter.
    for (let pending = render.pendingAt(path); pending.length > 0; pending = render.pendingAt(path)) {
      render = await this.after([...render.inputs.filter(({ settled }) => settled), ...pending]);
    }
    return render;
  }

  /** A value for a resource. It is a promise and not an Output, which would be unknown or secret as a whole. */
  inputAt(path: Path, readyAt: Path = path): unknown {
    if (this.first.pendingAt(readyAt).length === 0) return this.first.inputAt(path);
    return this.settledAt(readyAt).then((render) => render.inputAt(path));
  }

  /** Stand-ins are only samples. This fails if a real value has changed an object that did not wait for it. */
  async verify(role: string): Promise<void> {
    const [used, complete] = await Promise.all([this.settledAt([role]), this.complete()]);
    const object = complete.roles[role];
    if (!complete.isKnownAt([role]) || (object && isDeepStrictEqual(used.roles[role], object))) return;
    const notAwaited = used.inputs.filter(({ settled }) => !settled);
    const cause = `its value changes the resource ${role}, which was declared before that value was known`;
    this.failOn(plainValueNeeded(object ? notAwaited : used.inputs, cause));
  }

  private after(awaited: readonly LateInput[]): Promise<PartialRender> {
    if (awaited.length === 0) return Promise.resolve(this.first);
    const numbers = new Set(awaited.map(({ n }) => n));
    const key = [...numbers].sort().join();
    const settling = (input: LateInput) =>
      numbers.has(input.n) ? settle(input.output).then((settled) => ({ ...input, settled })) : input;
    const render =
      this.renders.get(key) ??
      Promise.all(this.first.inputs.map(settling)).then((inputs) => {
        const next = new PartialRender(this.source, inputs);
        this.failOn(next.errors);
        return next;
      });
    this.renders.set(key, render);
    return render;
  }
}
