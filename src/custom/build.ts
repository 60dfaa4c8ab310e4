import { podTemplatePath } from '../kube/pod-spec';
import { formatProblem, type Problem } from '../kube/problems';
import type { PolicyRule } from '../kube/types';
import { versionOfImage } from '../kube/version';
import { tryParse } from '../schema/validate';
import { clusterWideName, type Context, identityLabels, metadata, type Roles } from '../workload/context';
import { buildGrant, buildServiceAccount } from '../workload/rbac';
import type { Blueprint } from '../workload/render';
import { buildServer, hpaRange } from '../workload/server';
import { buildDefinedPod } from './pod';
import { buildDefinedService, resolvePorts } from './ports';
import { type DefinedSettings, type Parts, partsSchema } from './schema';
import type { AddonSpec } from './types';

type DefinedContext = Context<DefinedSettings>;

/** The fault is in the definition, so no prop is blamed. */
function blameDefinition({ addon, diagnostics }: DefinedContext, path: Problem['path'], message: string): void {
  diagnostics.error(
    'invalid-definition',
    [],
    `In what the build of ${addon} returns, ${formatProblem({ path, message })}`,
  );
}

function partsOf(spec: AddonSpec<unknown, unknown>, context: DefinedContext): Parts | undefined {
  const { name, namespace, props } = context;
  const { value, problems = [] } = tryParse(partsSchema, spec.build({ name, namespace, settings: props.settings }));
  for (const { path, message } of problems) blameDefinition(context, path, message);
  const { ports = [], healthCheck } = value ?? {};
  if (healthCheck && !ports.some((it) => it.name === healthCheck.port && it.protocol === 'TCP')) {
    blameDefinition(context, ['healthCheck', 'port'], 'is not the name of a TCP port. Add that port to ports.');
  }
  if (new Set(ports.map((it) => it.name)).size < ports.length) {
    blameDefinition(context, ['ports'], 'has one name twice. Give each port its own.');
  }
  return value;
}

function buildRbac(context: DefinedContext, parts: Parts, serviceAccountName: string): Roles {
  const grant = (rules: PolicyRule[] = [], name: string, namespace?: string) =>
    rules.length > 0 ? buildGrant(context, { name, namespace, serviceAccountName, rules }) : undefined;
  const wide = grant(parts.clusterPermissions, clusterWideName(context, context.name));
  const local = grant(parts.namespacePermissions, context.name, context.namespace);
  return { clusterRole: wide?.role, clusterRoleBinding: wide?.binding, role: local?.role, roleBinding: local?.binding };
}

function withOwnObjects(context: DefinedContext, { objects = {} }: Parts, ours: Roles): Roles {
  const roles = { ...ours };
  for (const [role, object] of Object.entries(objects)) {
    const { name, namespace, labels, annotations } = object.metadata;
    if (ours[role] || role === 'namespace')
      blameDefinition(context, ['objects', role], 'is a role of ours. Choose another.');
    else if (podTemplatePath(object)) {
      blameDefinition(
        context,
        ['objects', role],
        'holds pods, which placement would not reach. Define an add-on for them.',
      );
    } else
      roles[role] = {
        ...object,
        metadata: { ...object.metadata, ...metadata(context, name, { labels, annotations }), namespace },
      };
  }
  return roles;
}

function imageOf(spec: AddonSpec<unknown, unknown>, { image, cluster: { imageRegistry } }: DefinedSettings): string {
  return image ?? (imageRegistry ? `${imageRegistry}/${spec.image.replace(/^[^/]*[.:][^/]*\//, '')}` : spec.image);
}

export function buildDefined(spec: AddonSpec<unknown, unknown>, context: DefinedContext): Blueprint {
  const { name, props } = context;
  const parts = partsOf(spec, context) ?? {};
  const ports = resolvePorts(context, parts);
  const serves = ports.some((it) => it.servicePort ?? it.hostPort);
  const selector = identityLabels(context);
  const image = imageOf(spec, props);
  const serviceAccountName = props.serviceAccount.name ?? name;
  const rbac = buildRbac(context, parts, serviceAccountName);
  const sizing = { defaults: spec.resources, given: props.resources, path: ['resources'] };
  const { pod, podAnnotations } = buildDefinedPod(context, parts, { image, ports, serves, sizing, serviceAccountName });

  return {
    isGo: parts.runtime === 'go',
    objects: withOwnObjects(context, parts, {
      serviceAccount: buildServiceAccount(context, serviceAccountName, props.serviceAccount),
      ...rbac,
      service: buildDefinedService(context, ports, selector),
      ...buildServer(context, {
        // An account that the user brings may have permissions of its own.
        pod: {
          ...pod,
          automountServiceAccountToken: Object.values(rbac).some(Boolean) || !props.serviceAccount.create,
        },
        podAnnotations,
        selector,
        version: versionOfImage(image) ?? '',
        disruptionBudgetName: name,
      }),
    }),
    workloads: {
      workload: {
        resources: props.resources,
        resourcesPath: ['resources'],
        portPaths: Object.fromEntries(ports.map((port) => [port.name, ['ports', port.name]])),
        scalesUpTo: hpaRange(props),
        // Clients do not look for a node agent by its node's address.
        serves: props.kind === 'Deployment' ? serves : ports.some((it) => it.hostPort),
        yieldsToControlPlane: serves && props.kind === 'Deployment',
      },
    },
  };
}
