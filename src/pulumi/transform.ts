import * as pulumi from '@pulumi/pulumi';
import { isRecord, type Path, valueAt } from '../kube/json';
import { podTemplatePath } from '../kube/pod-spec';
import { mapProblems, type Problem } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { MANAGED_BY_LABEL, MANAGER } from '../kube/well-known';
import { placeObject, type PlaceSettings, readPlaceOptions } from '../rewrite/place';
import type { PlaceOptions } from '../schema/props';
import { lateValuesIn, plainValueNeeded, settle } from './inputs';
import { type Header, headerOf } from './kinds';
import { assignAt, holdsWrapped, readAt } from './nested';
import { Reporter } from './report';
import { redact } from './secrets';

const SCHEDULING_FIELDS = ['nodeSelector', 'tolerations', 'affinity', 'topologySpreadConstraints', 'priorityClassName'];
const RESOURCE_FIELDS = ['resources', 'initContainers', 'containers'];
const MANAGER_PATH = ['metadata', 'labels', MANAGED_BY_LABEL];

/** A resource that is being placed. */
interface Target {
  header: Header;
  name: string;
  /** The keys of `placement` that nearer transforms have set for it. */
  decided: Set<string>;
}

// For each run of a program, by resource. Pulumi calls the transform that is nearest to a resource first.
const DECIDED = new WeakMap<object, Map<unknown, Set<string>>>();

/** Our own add-ons keep the placement that their rollouts and checks were made for. */
function place(object: KubeObject, { name, decided }: Target, settings: PlaceSettings, isSecret = false): KubeObject {
  if (valueAt(object, MANAGER_PATH) === MANAGER) return object;
  const secrets = [{ path: [], value: [object.metadata, object.spec, object.template] }];
  const hide = (problem: Problem): Problem =>
    isSecret ? { ...redact(problem, secrets), path: problem.path } : problem;
  // An object that Pulumi names is known by its resource's name.
  const metadata = { ...object.metadata, name: object.metadata?.name ?? name };
  const open = Object.entries(settings.placement).filter(([key, value]) => value !== undefined && !decided.has(key));

  const reporter = new Reporter();
  const placing = () => placeObject({ ...object, metadata }, { ...settings, placement: Object.fromEntries(open) });
  const placed = reporter.run(() => mapProblems(placing, hide));
  reporter.warn(placed.warnings.map(hide));
  if (placed.isSelected) for (const [key] of open) decided.add(key);
  return placed.edits.length > 0 ? { ...placed.object, metadata: object.metadata } : object;
}

function nest(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  return value === undefined ? root : { ...(isRecord(root) && root), [key]: nest(valueAt(root, [key]), rest, value) };
}

/** One step of placing an object that holds Outputs: it rewrites some fields of one map, from those and a few more. */
interface Step {
  settings: PlaceSettings;
  holder: Path;
  fields: string[];
  alsoReads: Path[];
}

// Reading no more than it must keeps an unknown image or a secret variable from spreading to the placement.
function stepsFor(header: Header, settings: PlaceSettings): Step[] {
  const template = podTemplatePath(header);
  const isNamed = settings.kinds?.some((kind) => kind.toLowerCase() === header.kind.toLowerCase());
  if (!template) return isNamed ? [{ settings, holder: [], fields: ['spec'], alsoReads: [] }] : [];
  if (isNamed === false) return [];

  const holder = [...template, 'spec'];
  const selectors = [
    [...template, 'metadata', 'labels'],
    [...template.slice(0, -1), 'selector'],
  ];
  const scheduling = {
    settings: { ...settings, qos: undefined, defaultResources: undefined },
    holder,
    fields: SCHEDULING_FIELDS,
    alsoReads: [[...holder, 'nodeName'], ...selectors],
  };
  const resources = { settings: { ...settings, placement: {} }, holder, fields: RESOURCE_FIELDS, alsoReads: [] };
  return (settings.qos ?? settings.defaultResources) ? [scheduling, resources] : [scheduling];
}

function takeStep(props: pulumi.Inputs, target: Target, step: Step): pulumi.Inputs {
  const { settings, holder, fields, alsoReads } = step;
  const paths = [
    (settings.labels ?? settings.exclude?.labels) ? ['metadata', 'labels'] : MANAGER_PATH,
    ...((settings.names ?? settings.exclude?.names) ? [['metadata', 'name']] : []),
    ...alsoReads,
    ...fields.map((field) => [...holder, field]),
  ];
  const read = pulumi.output(paths.map((path) => readAt(props, path)));
  const placed = read.apply(async (values) => {
    const object = paths.reduce((root, path, index) => nest(root, path, values[index]), nest({}, holder, {}));
    return place({ ...(object as KubeObject), ...target.header }, target, settings, await pulumi.isSecret(read));
  });
  const written = fields.map((field) => {
    const output = placed.apply((object) => valueAt(object, [...holder, field]));
    // A secret `undefined` would be sent as null.
    return [field, settle(output).then(({ known }) => (known && known.value === undefined ? undefined : output))];
  });
  return assignAt(props, holder, Object.fromEntries(written)) as pulumi.Inputs;
}

function placeProps(props: pulumi.Inputs, target: Target, settings: PlaceSettings): pulumi.Inputs {
  if (holdsWrapped(props)) {
    return stepsFor(target.header, settings).reduce((sofar, step) => takeStep(sofar, target, step), props);
  }
  const object = { ...props, ...target.header } as KubeObject;
  const placed = place(object, target, settings);
  return placed === object ? props : { ...placed, apiVersion: props.apiVersion, kind: props.kind };
}

/**
 * A transform that adds placement to Kubernetes workloads, for `transforms` in resource options or for
 * `pulumi.runtime.registerResourceTransform`. One that is nearer to a workload overrides a wider one, key by key. It
 * cannot reach inside a Helm `Release`.
 */
export function placeWorkloads(options: PlaceOptions): pulumi.ResourceTransform & pulumi.ResourceTransformation {
  const reporter = new Reporter();
  reporter.failOn(plainValueNeeded(lateValuesIn(options)));
  const { settings, warnings } = reporter.run(() => readPlaceOptions(options));
  reporter.warn(warnings);
  const run = pulumi.runtime.getMonitor() ?? pulumi;
  const decidedFor = DECIDED.get(run) ?? new Map<unknown, Set<string>>();
  DECIDED.set(run, decidedFor);

  const transform = (args: pulumi.ResourceTransformArgs | pulumi.ResourceTransformationArgs) => {
    const { type, name, props, opts } = args;
    const header = headerOf(type);
    if (type === 'kubernetes:helm.sh/v3:Release' && !settings.names && !settings.labels) {
      const message = `the Helm Release ${name} was not placed: Helm creates its objects, and Pulumi cannot change them. Use a helm.v4.Chart, or the chart's values.`;
      reporter.warn([{ id: 'helm-release-not-placed', path: [], message }]);
    }
    if (!header || header.apiVersion.startsWith('helm.sh/')) return undefined;

    const placeAs = (identity: unknown) => {
      const decided = decidedFor.get(identity) ?? new Set<string>();
      decidedFor.set(identity, decided);
      const placed = placeProps(props, { header, name, decided }, settings);
      return placed === props ? undefined : { props: placed, opts };
    };
    // A transformation is given the resource, and has to answer at once. A transform is given the parts of its URN.
    if ('resource' in args) return placeAs(args.resource);
    const placeBelow = (parent?: string) => placeAs([parent, type, name].join());
    return opts.parent ? settle(opts.parent.urn).then(({ known }) => placeBelow(known?.value)) : placeBelow();
  };
  return transform as pulumi.ResourceTransform & pulumi.ResourceTransformation;
}
