import * as z from 'zod';
import { once } from '../../kube/remember';
import { deferred } from '../../schema/deferred';
import * as field from '../../schema/fields';
import { addonName, commonShape, resourcesSchema } from '../../workload/schema';

const CREDENTIAL_CHOICES =
  '`HostFile` reads a file on the control plane nodes, and needs `placement.controlPlane: require`. ' +
  '`Secret` reads a key from a Secret, on any node. ' +
  '`NodeServiceAccount` uses the account of the instance that the pod runs on.';

const credentials = () =>
  z
    .strictObject({
      type: z.enum(['HostFile', 'Secret', 'NodeServiceAccount']).describe(CREDENTIAL_CHOICES),
      path: field.absolutePath
        .optional()
        .describe('Required for `HostFile`: where the file is, on every control plane node.'),
      holds: z
        .enum(['key', 'gce.conf'])
        .optional()
        .describe(
          "For `HostFile`: a service account's JSON `key`, or a whole `gce.conf`, which replaces `project` and the " +
            'other settings of that file. Omitted: `key`.',
        ),
      groupId: z
        .int()
        .min(0)
        .max(2 ** 31 - 1)
        .optional()
        .describe(
          'For `HostFile`: a group that may read the file, so that the controller need not be root. ' +
            'Omitted: it runs as root, with no capabilities.',
        ),
      secretName: field.objectName
        .optional()
        .describe("Required for `Secret`: the name of a Secret that you create in the add-on's namespace."),
      secretKey: field
        .matching(/^(?!\.\.|\.$)[\w.-]{1,253}$/, "is not the name of an entry in a Secret's data, such as key.json.")
        .optional()
        .describe('For `Secret`: the name of the entry that holds the JSON key. Omitted: `key.json`.'),
    })
    .meta({ id: 'GceCredentialsProps' });

const RESOURCE_NAME = '[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?';

const project = field.matching(
  /^(?:(?:[a-z0-9.-]{1,253}:)?[a-z][-a-z0-9]{4,28}[a-z0-9]|\d{1,20})$/,
  'is not a project ID, such as my-project-123. It can differ from the name: see gcloud projects list.',
);

const nameOrUrl = (collection: string) =>
  field.matching(
    new RegExp(`^(?:(?:https://[\\w./-]{1,253}/)?projects/[\\w.:/-]{1,400}/${collection}/)?${RESOURCE_NAME}$`),
    `is not a name, such as default, or a URL that ends in /${collection}/ and a name.`,
  );

/** The settings that go into gce.conf. */
export const gceConfShape = once(() => ({
  project: project.optional().describe("The ID of the project that the nodes are in. Omitted: the instance's own."),
  zone: field
    .matching(
      /^[a-z]+-[a-z]+\d+-[a-z0-9]+$/,
      'is not a zone, such as europe-west1-b. For a region, give any zone in it.',
    )
    .optional()
    .describe("A zone of the cluster, which also gives the region. Omitted: the instance's own."),
  multizone: z
    .boolean()
    .optional()
    .describe('Look for instances in every zone of the region, not only in `zone`. Omitted: `true`.'),
  network: nameOrUrl('networks')
    .optional()
    .describe("The name or URL of the nodes' VPC network. Omitted: the instance's own."),
  subnetwork: nameOrUrl('subnetworks')
    .optional()
    .describe("The name or URL of the nodes' subnetwork. Omitted: the region's, in an auto mode network only."),
  networkProject: project.optional().describe('The host project of a shared VPC. Omitted: `project`.'),
  nodeTags: z
    .array(
      field.matching(
        new RegExp(`^${RESOURCE_NAME}$`),
        'is not a network tag. Give each as its own entry, in lower-case letters, digits and inner hyphens.',
      ),
    )
    .min(1)
    .optional()
    .describe(
      'The network tags of the nodes, which the firewall rule targets. ' +
        'Omitted: for each instance, a tag that its name starts with.',
    ),
  nodeInstancePrefix: field
    .matching(/^[a-z][-a-z0-9]{0,62}$/, 'is not the start of an instance name, such as prod-node-.')
    .optional()
    .describe("What the nodes' instance names start with, which narrows searches for them. Omitted: none."),
  apiEndpoint: field.line
    .regex(
      /^https:\/\/[^\s/@?]+\/(?:[^\s?]*\/)?$/,
      'is not an https URL that ends in a slash, such as https://www.googleapis.com/compute/v1/, with no user or query.',
    )
    .optional()
    .describe("Another address of the Compute Engine API. Omitted: Google's public one."),
}));

const defaultBackend = () =>
  z
    .strictObject({
      image: field.image.describe(
        "Your build of upstream's `404-server-with-metrics`, or any server that answers `/healthz` on port 8080.",
      ),
      replicas: field.count.min(1).optional().describe('How many pods run. Omitted: 2.'),
      resources: resourcesSchema.optional().describe('Its CPU and memory. Omitted: 20m of CPU and 64Mi of memory.'),
      nodePort: field.port
        .optional()
        .describe('The port on which the load balancer reaches it. Omitted: any free one.'),
    })
    .meta({ id: 'DefaultBackendProps' });

export const ingressGceSchema = deferred(() =>
  z
    .strictObject({
      image: field.image.describe(
        'Your build of `glbc` from kubernetes/ingress-gce, which publishes no current image.',
      ),
      credentials: credentials().describe(
        `How the controller signs in to Google Cloud. Set \`credentials.type\`: ${CREDENTIAL_CHOICES}`,
      ),
      defaultBackend: defaultBackend().describe(
        'Answers requests that match no rule, and has the same placement. Set `defaultBackend.image`.',
      ),
      name: addonName.default('ingress-gce').describe('Names the objects and, unless that is given, the namespace.'),
      namespace: field.dnsLabel
        .optional()
        .describe('Where its objects live. Omitted: one named like the add-on, which is generated too.'),
      version: field.version
        .optional()
        .describe(
          "The release that `image` was built from, 1.34 or later. Omitted: the tag's, or else taken to be 1.37 or later.",
        ),
      replicas: field.count
        .optional()
        .describe('The pods elect leaders, and the rest stand by. Omitted: 2, or 1 where only one can run.'),
      resources: resourcesSchema.optional().describe('Its CPU and memory. Omitted: 100m of CPU and 256Mi of memory.'),
      ...gceConfShape(),
      ...commonShape,
      hostNetwork: z
        .boolean()
        .default(false)
        .describe("Use the node's network. Set it if pods cannot reach the metadata server or Google."),
      healthPort: field.port.default(8086).describe('For the probes and Prometheus metrics.'),
      verbosity: z.int().min(0).max(10).default(2).describe('How much the controller logs.'),
      extraArgs: z
        .array(
          field.line.regex(/^--[A-Za-z][\w-]*(?:=.*)?$/s, 'is not a flag. Write --name or --name=value, as one entry.'),
        )
        .optional()
        .describe('More flags, passed as they are. One that we set is refused. Omitted: none.'),
    })
    .meta({ id: 'IngressGceProps' }),
);

export type IngressGceSettings = z.output<typeof ingressGceSchema>;
