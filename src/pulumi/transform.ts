import * as pulumi from '@pulumi/pulumi';
import { isRecord, type Path, valueAt } from '../kube/json';
import { podTemplatePath } from '../kube/pod-spec';
import { InputError, type Problem } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { MANAGED_BY_LABEL, MANAGER } from '../kube/well-known';
import { placeObject, type PlaceSettings, readPlaceOptions } from '../rewrite/place';
import type { PlaceOptions } from '../schema/props';
import { findLateInputs, peek } from './inputs';
import { assignAt, holdsWrapped, readAt } from './nested';
import { logWarnings, reporting } from './report';
import { redact } from './secrets';

type Header = Pick<KubeObject, 'apiVersion' | 'kind'>;

const SCHEDULING_FIELDS = ['nodeSelector', 'tolerations', 'affinity', 'topologySpreadConstraints', 'priorityClassName'];
const RESOURCE_FIELDS = ['resources', 'initContainers', 'containers'];
const MANAGER_PATH = ['metadata', 'labels', MANAGED_BY_LABEL];

// From the type and not the props, in which a DeploymentPatch passes for a Deployment.
function headerOf(type: string): Header | undefined {
  const [, apiVersion, kind] = /^kubernetes:(?:core\/)?([^:]+):([^:]+)$/.exec(type) ?? [];
  return apiVersion && kind ? { apiVersion, kind } : undefined;
}

/** Our own add-ons keep the placement that their rollouts and checks were made for. */
function place(object: KubeObject, name: string, settings: PlaceSettings, isSecret = false): KubeObject {
  if (valueAt(object, MANAGER_PATH) === MANAGER) return object;
  const hide = (problem: Problem): Problem =>
    isSecret
      ? {
          ...redact(problem, [{ path: [], value: [object.metadata, object.spec, object.template] }]),
          path: problem.path,
        }
      : problem;
  // An object that Pulumi names is known by its resource's name.
  const metadata = { ...object.metadata, name: object.metadata?.name ?? name };
  return reporting(undefined, () => {
    try {
      const placed = placeObject({ ...object, metadata }, settings);
      logWarnings(placed.warnings.map(hide));
      return placed.edits.length > 0 ? { ...placed.object, metadata: object.metadata } : object;
    } catch (error) {
      throw error instanceof InputError ? new InputError(error.problems.map(hide)) : error;
    }
  });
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
    settings: { ...settings, qos: undefined },
    holder,
    fields: SCHEDULING_FIELDS,
    alsoReads: [[...holder, 'nodeName'], ...selectors],
  };
  const resources = { settings: { ...settings, placement: {} }, holder, fields: RESOURCE_FIELDS, alsoReads: [] };
  return settings.qos ? [scheduling, resources] : [scheduling];
}

function takeStep(props: pulumi.Inputs, header: Header, name: string, step: Step): pulumi.Inputs {
  const { settings, holder, fields, alsoReads } = step;
  const paths = [
    settings.labels ? ['metadata', 'labels'] : MANAGER_PATH,
    ...(settings.names ? [['metadata', 'name']] : []),
    ...alsoReads,
    ...fields.map((field) => [...holder, field]),
  ];
  const read = pulumi.output(paths.map((path) => readAt(props, path)));
  const placed = read.apply(async (values) => {
    const object = paths.reduce((root, path, index) => nest(root, path, values[index]), nest({}, holder, {}));
    return place({ ...(object as KubeObject), ...header }, name, settings, await pulumi.isSecret(read));
  });
  const written = fields.map((field) => {
    const output = placed.apply((object) => valueAt(object, [...holder, field]));
    // A secret `undefined` would be sent as null.
    return [field, peek(output).then(({ known }) => (known && known.value === undefined ? undefined : output))];
  });
  return assignAt(props, holder, Object.fromEntries(written)) as pulumi.Inputs;
}

/**
 * A transform that adds placement to Kubernetes workloads, for `transforms` in resource options or for
 * `pulumi.runtime.registerResourceTransform`. It cannot reach inside a Helm `Release`.
 */
export function placeWorkloads(options: PlaceOptions): pulumi.ResourceTransform & pulumi.ResourceTransformation {
  const { settings, warnings } = reporting(undefined, () => {
    findLateInputs(options, {});
    return readPlaceOptions(options);
  });
  logWarnings(warnings);

  return <Options>({
    type,
    name,
    props,
    opts,
  }: {
    type: string;
    name: string;
    props: pulumi.Inputs;
    opts: Options;
  }) => {
    const header = headerOf(type);
    if (!header || header.kind.endsWith('Patch')) return undefined;
    if (type === 'kubernetes:helm.sh/v3:Release') {
      const message = `the Helm Release ${name} was not placed: Helm makes its objects out of Pulumi's sight. Use a helm.v4.Chart, or the chart's values.`;
      if (!settings.names && !settings.labels) logWarnings([{ path: [], message }]);
      return undefined;
    }

    if (holdsWrapped(props)) {
      const steps = stepsFor(header, settings);
      if (steps.length === 0) return undefined;
      return { props: steps.reduce((sofar, step) => takeStep(sofar, header, name, step), props), opts };
    }
    const object = { ...props, ...header } as KubeObject;
    const placed = place(object, name, settings);
    return placed === object
      ? undefined
      : { props: { ...placed, apiVersion: props.apiVersion, kind: props.kind }, opts };
  };
}
