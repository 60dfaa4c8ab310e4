import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { plainCopy, withValueAt } from '../kube/json';
import { podTemplatePath } from '../kube/pod-spec';
import { formatProblem, InputError, mapTogether, type Problem, refuse } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { checkSelection, type PlaceSettings, readPlaceOptions } from '../rewrite/place';
import { objectsIn } from '../rewrite/place/documents';
import { editsFor } from '../rewrite/place/manifests';
import { isSelected } from '../rewrite/place/selection';
import type { PlaceOptions } from '../schema/props';
import { PLANS } from './addon-construct';
import { printWarning, within } from './report';
import { findUnwritable } from './writable';

const UNPLACED_ADDON = 'placeWorkloads leaves our own add-ons alone, and this one has no placement. Set that prop.';

/** Enough to judge a selection by. A workload is not serialized: each time, cdk8s-plus repeats its `spread` terms. */
function outlinesOf(object: ApiObject): KubeObject[] {
  const { apiVersion, kind, metadata } = object;
  const value: unknown = podTemplatePath(object) ? { apiVersion, kind, metadata: metadata.toJson() } : object.toJson();
  return objectsIn({ value }, []).map((found) => found.object);
}

/** One call's hold on the objects under its scope. */
class Placer {
  readonly warnings: string[] = [];
  /** Each object's own `toJson`. */
  private readonly adopted = new Map<ApiObject, () => unknown>();
  private isChecked = false;

  constructor(
    private readonly scope: IConstruct,
    private readonly settings: PlaceSettings,
  ) {}

  warn(problem: Problem): void {
    const text = formatProblem(problem);
    if (this.warnings.includes(text)) return;
    this.warnings.push(text);
    printWarning(problem);
  }

  // A JSON patch would not do: generated classes drop the fields that they do not know after patching, and a workload
  // may change until it is synthesized.
  adoptNewObjects(): void {
    for (const object of this.scope.node.findAll()) {
      if (!ApiObject.isApiObject(object) || this.adopted.has(object)) continue;
      const toJson = object.toJson.bind(object);
      this.adopted.set(object, toJson);
      this.isChecked = false;
      if (!PLANS.has(object)) object.toJson = () => this.placeOrReportAll(object, toJson());
    }
  }

  /** cdk8s validates once for every chart, so the work is done again only for new objects. */
  validate(): string[] {
    this.adoptNewObjects();
    if (this.isChecked) return [];
    try {
      this.check();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return error.problems.map(formatProblem);
    }
    this.isChecked = true;
    return [];
  }

  private placeOrReportAll(object: ApiObject, json: unknown): unknown {
    try {
      return this.place(object, json);
    } catch (error) {
      const others = [...this.adopted].filter(([it]) => !PLANS.has(it));
      mapTogether(others, ([it, toJson]) => this.place(it, toJson()));
      throw error;
    }
  }

  private place(object: ApiObject, json: unknown): unknown {
    const file = object.node.path;
    const warnings: Problem[] = [];
    const edits = within(file, () =>
      mapTogether(objectsIn({ value: json }, []), (found) =>
        editsFor(found, this.settings, warnings).map(({ path, value }) => ({ path: [...found.path, ...path], value })),
      ).flat(),
    );
    for (const warning of warnings) this.warn({ file, ...warning });
    // Copied, or the YAML would have an anchor wherever two places share a value.
    return edits.reduce((placed, { path, value }) => withValueAt(placed, path, plainCopy(value)), json);
  }

  private check(): void {
    const present = this.scope.node.findAll().filter((it) => ApiObject.isApiObject(it));
    const others = present.flatMap((object): KubeObject[] => {
      const plan = PLANS.get(object);
      if (!plan) return outlinesOf(object);
      const own = plan.roles[object.node.id];
      if (own && !plan.hasPlacement && isSelected(own, this.settings)) {
        this.warn({ file: object.node.scope?.node.path, path: [], message: UNPLACED_ADDON });
      }
      return [];
    });
    if (others.length === 0) {
      refuse("placeWorkloads finds no object here to place. Give it another scope, or use an add-on's placement prop.");
    }
    const file = this.scope.node.path || undefined;
    for (const warning of checkSelection(others, this.settings)) this.warn({ file, ...warning });
  }
}

/**
 * Adds placement to a workload, or to all under a scope: cdk8s-plus workloads, `ApiObject`s, `Include`s and `Helm`
 * charts, even if they are added later. Our own add-ons keep their `placement` prop. Bad options throw an `InputError`,
 * and a workload that cannot be placed fails the synthesis.
 *
 * @returns `warnings`, which is complete once the app is synthesized. Each is printed once to standard error.
 */
export function placeWorkloads(scope: IConstruct, options: PlaceOptions): { readonly warnings: readonly string[] } {
  const { settings, warnings } = within(scope.node.path, () => {
    const read = readPlaceOptions(options);
    const unwritable = findUnwritable({ placement: options.placement });
    if (unwritable.length > 0) throw new InputError(unwritable.map(({ path, message }) => ({ path, message })));
    return read;
  });
  const placer = new Placer(scope, settings);
  for (const warning of warnings) placer.warn({ file: scope.node.path || undefined, ...warning });
  placer.adoptNewObjects();
  scope.node.addValidation({ validate: () => placer.validate() });
  return { warnings: placer.warnings };
}
