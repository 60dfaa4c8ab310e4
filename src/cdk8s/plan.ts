import { ApiObject, type App, Chart, YamlOutputType } from 'cdk8s';
import type { Construct } from 'constructs';
import { isRecord, startsWith, valueAt } from '../kube/json';
import { Diagnostics, formatPath, InputError, type Problem } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { type Addon, renderAddon, type Rendered } from '../workload/render';
import type { CommonProps } from '../workload/schema';
import type { Plan } from './addon-construct';
import { pathOf, within } from './report';
import { type Reference, toPlainProps } from './values';
import { findUnwritable } from './writable';

/** Blames the prop that holds the text, and the object only where no prop does. */
function checkText(roles: Rendered['roles'], props: unknown, chart: Chart, diagnostics: Diagnostics): void {
  for (const { path, message } of findUnwritable(chart.labels)) {
    diagnostics.error([], `the chart's label ${path.join()}: ${message}`);
  }
  // Such text stands in the props, which are far quicker to search, unless it is a key in the path of a patch.
  const suspects = findUnwritable(props);
  const found = suspects.length > 0 || valueAt(props, ['patch']) ? findUnwritable(roles) : [];
  const given = suspects.filter(({ text }) => found.some((it) => it.text === text));
  for (const { path, message } of given) diagnostics.error(path, message);
  for (const { path, message } of found.filter(({ text }) => !given.some((it) => it.text === text))) {
    diagnostics.error([], `in the object ${formatPath(path)}: ${message}`);
  }
}

/** cdk8s names such files by kind and name alone, so a Role in one namespace would overwrite its twin in the next. */
function checkFileNames(objects: KubeObject[], scope: Construct, diagnostics: Diagnostics): void {
  const { yamlOutputType } = scope.node.root as App;
  if (yamlOutputType === YamlOutputType.FILE_PER_CHART || yamlOutputType === YamlOutputType.FILE_PER_APP) return;
  const names = objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated === undefined) return;
  diagnostics.error(
    [],
    `${repeated} is in several namespaces, and with a file per resource cdk8s would keep only one. ` +
      "Set the App's yamlOutputType to FILE_PER_CHART or FILE_PER_APP.",
  );
}

/** Nothing for an object that was imported by name. */
function apiObjectOf({ target }: Reference): ApiObject | undefined {
  return [target, target.node.defaultChild].find(
    (it): it is ApiObject => it !== undefined && ApiObject.isApiObject(it),
  );
}

function checkNamespaces(references: Reference[], namespace: string | undefined, diagnostics: Diagnostics): void {
  for (const reference of references) {
    const object = apiObjectOf(reference);
    if (!object || (object.metadata.namespace ?? 'default') === namespace) continue;
    const own = object.metadata.namespace;
    diagnostics[own === undefined ? 'warn' : 'error'](
      reference.path,
      `the ${object.kind} ${reference.target.node.path} ${own ? `is in ${own}` : 'has no namespace'}, but the pods ` +
        `can only use one in ${namespace}. Set its metadata.namespace to ${namespace}.`,
    );
  }
}

/** Adds the renderer's problems to ours, apart from those that a value we left out has caused. */
function tryRender(render: () => Rendered, diagnostics: Diagnostics): Rendered {
  try {
    return render();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { errors } = diagnostics;
    const isNew = ({ path }: Problem): boolean => !errors.some((it) => startsWith(path, it.path));
    throw new InputError([...errors, ...error.problems.filter(isNew)]);
  }
}

/** Renders an add-on for a place in an app. It throws before the construct exists, so a failure leaves no trace. */
export function planAddon<Props extends CommonProps>(
  addon: Addon<Props>,
  { scope, id, props, followsChart }: { scope: Construct; id: string; props: unknown; followsChart: boolean },
): Plan {
  const chart = Chart.of(scope);
  return within(pathOf(scope, id), () => {
    const diagnostics = new Diagnostics();
    const { plain, references } = toPlainProps(props, diagnostics);
    const inherits = followsChart && isRecord(plain) && plain.namespace === undefined;
    const input = inherits ? { ...plain, namespace: chart.namespace } : plain;
    const { roles, warnings } = tryRender(() => renderAddon(addon, input), diagnostics);

    checkText(roles, input, chart, diagnostics);
    checkFileNames(Object.values(roles), scope, diagnostics);
    checkNamespaces(references, roles.workload?.metadata.namespace, diagnostics);
    if (diagnostics.errors.length > 0) throw new InputError(diagnostics.errors);
    return {
      roles,
      warnings: [...warnings, ...diagnostics.warnings],
      referenced: references.flatMap((reference) => apiObjectOf(reference) ?? []),
      hasPlacement: isRecord(input) && input.placement !== undefined,
    };
  });
}
