import { renderConfig, renderIngressGce } from '../../src';
import { POD_SECURITY_LABEL } from '../../src/kube/well-known';
import { containerOf, errorsOf, only, podOf, workloadsOf } from '../support/objects';
import { BACKEND, CREDENTIALS, errorsFor, HOST_CONF, HOST_KEY, render, REQUIRE } from './support';

const gceConfOf = (props: object) =>
  workloadsOf(render(props))[0].spec.template.metadata.annotations?.['files.kube-addons/gce.conf'];
const keyFileOf = (props: object) =>
  containerOf(render(props)).env.find(({ name }) => name === 'GOOGLE_APPLICATION_CREDENTIALS')?.value;
const levelOf = (props: object) => only(render(props), 'Namespace').metadata.labels[POD_SECURITY_LABEL];
const patching = (role: string, ...operations: object[]) => ({ patch: { [role]: operations } });
const starting = (...prefixes: string[]) => prefixes.map((prefix) => expect.stringMatching(`^${prefix}`));
const POD = '/spec/template/spec';

test('all that is required is asked for at once', () => {
  expect(errorsOf(() => renderIngressGce({} as any))).toEqual(
    starting('image: is required. Your build', 'credentials: is required. How', 'defaultBackend: is required'),
  );
});

describe('credentials', () => {
  test('a Secret key is mounted where the variable points, and gce.conf lets it count', () => {
    const props = { credentials: { ...CREDENTIALS.Secret, secretKey: 'sa.json' } };
    expect(podOf(render(props)).volumes).toContainEqual({
      name: 'credentials',
      secret: { secretName: 'glbc-key', items: [{ key: 'sa.json', path: 'key.json' }] },
    });
    expect(containerOf(render(props)).volumeMounts[1].mountPath).toBe('/var/secrets/google');
    expect(keyFileOf(props)).toBe('/var/secrets/google/key.json');
    expect(gceConfOf(props)).toContain('token-url = "nil"\n');
    expect(levelOf(props)).toBe('restricted');
  });

  test("the node's account needs no key and no token-url", () => {
    const props = { credentials: CREDENTIALS.NodeServiceAccount };
    expect(keyFileOf(props)).toBeUndefined();
    expect(gceConfOf(props)).not.toContain('token-url');
    expect(podOf(render(props)).volumes.map(({ name }) => name)).toEqual(['config']);
  });

  test('a host key is one read-only file, read as root with no capabilities', () => {
    const result = render(HOST_KEY);
    expect(podOf(result).volumes[1].hostPath).toEqual({ path: CREDENTIALS.HostFile.path, type: 'File' });
    expect(containerOf(result).volumeMounts[1]).toMatchObject({ mountPath: keyFileOf(HOST_KEY), readOnly: true });
    expect(podOf(result).securityContext).toMatchObject({ runAsUser: 0, runAsNonRoot: false });
    expect(containerOf(result).securityContext.capabilities).toEqual({ drop: ['ALL'] });
    expect(workloadsOf(result)[1].spec.template.spec.securityContext.runAsNonRoot).toBe(true);
    expect(gceConfOf(HOST_KEY)).toContain('token-url = "nil"\n');
    expect(levelOf(HOST_KEY)).toBe('privileged');
  });

  test.each([0, 2034])('with the group %d, the controller is not root', (groupId) => {
    const { securityContext } = podOf(render({ ...REQUIRE, credentials: { ...CREDENTIALS.HostFile, groupId } }));
    expect(securityContext).toMatchObject({ runAsNonRoot: true, runAsUser: 65532, supplementalGroups: [groupId] });
  });

  test('a gce.conf on the host replaces ours', () => {
    const { args, volumeMounts } = containerOf(render(HOST_CONF));
    expect(volumeMounts).toHaveLength(1);
    expect(args).toContain(`--config-file-path=${volumeMounts[0].mountPath}`);
    expect([gceConfOf(HOST_CONF), keyFileOf(HOST_CONF)]).toEqual([undefined, undefined]);
    expect(errorsFor({ ...HOST_CONF, project: 'my-project', multizone: false })).toEqual(
      starting('project: has no effect', 'multizone: has no effect'),
    );
  });

  test.each([
    [{ type: 'Secret' }, ['credentials.secretName: is required']],
    [{ type: 'HostFile', secretName: 'a' }, ['credentials.secretName: has no effect', 'credentials.path: is required']],
    [{ type: 'NodeServiceAccount', groupId: 0 }, ['credentials.groupId: has no effect']],
    [{ type: 'HostFile', path: '/etc/gce.conf' }, ['credentials.holds: is required']],
    [{ type: 'HostFile', path: '~/key.json' }, ['credentials.path: .* is not an absolute path']],
    [{ type: 'Secret', secretName: 'a', secretKey: '..data' }, ['credentials.secretKey: .* is not the name']],
    [{ type: 'secrets' }, ['credentials.type: .* Did you mean Secret']],
  ])('%j is refused', (credentials, errors) => {
    expect(errorsFor({ ...REQUIRE, credentials })).toEqual(starting(...errors));
  });
});

describe('a host file needs require', () => {
  const REFUSAL = 'the credentials are a file on the control plane nodes';

  test.each([undefined, 'default', 'allow', 'prefer', 'avoid'])('%s is refused', (controlPlane) => {
    for (const props of [HOST_KEY, HOST_CONF]) {
      expect(errorsFor({ ...props, placement: { controlPlane } })).toEqual(
        starting(`placement.controlPlane: ${REFUSAL}.* Set placement.controlPlane: require`),
      );
    }
  });

  test('a patch cannot take the affinity away', () => {
    const patch = patching('workload', { op: 'remove', path: `${POD}/affinity` });
    expect(errorsFor({ ...HOST_KEY, ...patch })).toContainEqual(expect.stringContaining(`patch.workload: ${REFUSAL}`));
  });

  test.each([0, 1])('a patch cannot put a host file in the place of volume %d', (index) => {
    const value = { name: ['config', 'credentials'][index], hostPath: { path: '/etc/gce' } };
    const patch = patching('workload', { op: 'replace', path: `${POD}/volumes/${index}`, value });
    expect(errorsFor({ ...patch, placement: { controlPlane: 'allow' } })).toEqual(
      starting(`patch.workload: ${REFUSAL}`),
    );
    expect(errorsFor({ ...patch, ...REQUIRE })).toEqual([]);
  });

  test('a host path that holds no credentials may run anywhere', () => {
    const patch = patching(
      'workload',
      { op: 'add', path: `${POD}/volumes/-`, value: { name: 'certs', hostPath: { path: '/etc/ssl' } } },
      { op: 'add', path: `${POD}/containers/0/volumeMounts/-`, value: { name: 'certs', mountPath: '/etc/ssl' } },
    );
    expect(errorsFor(patch)).toEqual([]);
  });
});

describe('gce.conf', () => {
  test("has each setting under upstream's key", () => {
    const props = {
      apiEndpoint: 'https://compute.example/compute/v1/',
      project: 'example.com:my-project',
      zone: 'europe-west1-b',
      multizone: false,
      networkProject: 'host-project',
      network: 'https://www.googleapis.com/compute/v1/projects/host-project/global/networks/prod',
      subnetwork: 'nodes',
      nodeTags: ['web', 'edge'],
      nodeInstancePrefix: 'prod-',
    };
    expect(gceConfOf(props)).toBe(`[global]
token-url = "nil"
api-endpoint = "https://compute.example/compute/v1/"
project-id = "example.com:my-project"
local-zone = "europe-west1-b"
multizone = false
network-project-id = "host-project"
network-name = "${props.network}"
subnetwork-name = "nodes"
node-tags = "web"
node-tags = "edge"
node-instance-prefix = "prod-"
`);
  });

  test('keeps comment signs, quotes and backslashes as text', () => {
    expect(gceConfOf({ apiEndpoint: String.raw`https://a.example/x;y#"z\n/` })).toContain(
      String.raw`api-endpoint = "https://a.example/x;y#\"z\\n/"`,
    );
  });

  test.each([
    ['project', 'My Project'],
    ['project', 'my-project\ntoken-url = x'],
    ['zone', 'europe-west1'],
    ['network', 'projects/my-project/regions/europe-west1/subnetworks/nodes'],
    ['nodeTags', ['web,edge']],
    ['apiEndpoint', 'https://compute.example/compute/v1'],
    ['apiEndpoint', 'http://compute.example/'],
  ])('refuses %s: %j', (key, value) => {
    expect(errorsFor({ [key]: value })).toEqual(starting(key));
  });

  test('warns without node tags, unless the file is on the host', () => {
    expect(render({ nodeTags: undefined }).warnings).toEqual(starting('nodeTags: is not set'));
    expect(render(HOST_CONF).warnings).toEqual([]);
  });
});

describe('the controller', () => {
  test('GKE is refused, and other managed clusters are warned of', () => {
    expect(errorsFor({ cluster: { distribution: 'gke' } })).toEqual(starting('cluster.distribution: GKE runs its own'));
    expect(render({ cluster: { distribution: 'eks' } }).warnings).toEqual(starting('cluster.distribution: .* EKS'));
  });

  test('an old release is refused, and a tag without a version is not', () => {
    const image = 'registry.k8s.io/ingress-gce-glbc-amd64:v1.8.0';
    expect(errorsFor({ image })).toEqual(starting('image: version 1.8.0 is too old'));
    expect(errorsFor({ version: '1.33.1' })).toEqual(starting('version: version 1.33.1 is too old'));
    expect(errorsFor({ image, version: '1.37' })).toEqual([]);
    expect(errorsFor({ image: 'registry.example/glbc:acbcf5d' })).toEqual([]);
  });

  test.each([
    ['v1.36.7', true],
    ['v1.37.0', false],
    ['acbcf5d', false],
  ])('with the tag %s, FrontendConfigs are switched on by a flag: %s', (tag, hasFlag) => {
    const { args } = containerOf(render({ image: `registry.example/glbc:${tag}` }));
    expect(args.includes('--enable-frontend-config=true')).toBe(hasFlag);
  });

  test('on the host network, it keeps off reserved ports and to one pod a node', () => {
    const props = { ...HOST_KEY, hostNetwork: true, cluster: { controlPlaneNodes: 1 } };
    expect(errorsFor({ ...props, healthPort: 2379 })).toEqual(starting('healthPort: .* belongs to etcd'));
    expect(errorsFor({ ...props, replicas: 2 })).toEqual(starting('replicas: 2 replicas cannot .* Lower it.$'));
    const [controller, backend] = workloadsOf(render(props));
    expect(controller.spec).toMatchObject({ replicas: 1, strategy: { rollingUpdate: { maxSurge: 0 } } });
    expect(backend.spec.template.spec.hostNetwork).toBeUndefined();
    expect(errorsFor({ ...HOST_KEY, healthPort: 2379 })).toEqual([]);
  });

  test('cannot outrank the control plane', () => {
    const placement = { controlPlane: 'require', priorityClassName: 'system-node-critical' };
    expect(errorsFor({ placement })).toEqual(
      starting('placement.priorityClassName: system-node-critical gives ingress a higher priority'),
    );
  });

  test('extra flags come last, as text', () => {
    const extraArgs = ['--gce-ratelimit=ga.Operations.Get,qps,5,10', '--cluster-uid=$(HOME)'];
    expect(containerOf(render({ extraArgs })).args.slice(-2)).toEqual([extraArgs[0], '--cluster-uid=$$(HOME)']);
  });

  test.each([
    ['--v=4', 'Use verbosity'],
    ['--leader-elect=false', 'already set'],
    ['--gate-l4-by-lock=false', 'the controller exits'],
    ['--sync-period 5m', 'is not a flag'],
  ])('the flag %s is refused', (flag, cause) => {
    expect(errorsFor({ extraArgs: [flag] })).toEqual(starting(`extraArgs\\[0\\]: .*${cause}`));
  });

  test('a flag that needs more permissions warns until the role is patched', () => {
    const value = { apiGroups: ['networking.gke.io'], resources: ['serviceattachments'], verbs: ['list'] };
    const patch = patching('clusterRole', { op: 'add', path: '/rules/-', value });
    expect(render({ extraArgs: ['--enable-psc'] }).warnings).toEqual(starting('extraArgs.*serviceattachments'));
    expect(render({ extraArgs: ['--enable-psc=false'] }).warnings).toEqual([]);
    expect(render({ extraArgs: ['--enable-psc'], ...patch }).warnings).toEqual([]);
  });
});

describe('the default backend', () => {
  test('has the placement of the controller, and no token', () => {
    const placement = { controlPlane: 'require', nodeSelector: { pool: 'a' } };
    const [controller, backend] = workloadsOf(render({ placement })).map(({ spec }) => spec.template.spec);
    const { tolerations, nodeSelector, affinity } = controller;
    expect(backend).toMatchObject({ tolerations, nodeSelector, affinity: { nodeAffinity: affinity.nodeAffinity } });
    expect(backend.automountServiceAccountToken).toBe(false);
  });

  test('sleeps before it stops, where Kubernetes can', () => {
    const lifecycleOn = (kubernetesVersion: string) =>
      workloadsOf(render({ cluster: { kubernetesVersion } }))[1].spec.template.spec.containers[0].lifecycle;
    expect([lifecycleOn('1.29'), lifecycleOn('1.30')]).toEqual([undefined, { preStop: { sleep: { seconds: 5 } } }]);
  });

  test('warns of a node port outside the usual range', () => {
    const { warnings } = render({ defaultBackend: { ...BACKEND, nodePort: 8080 } });
    expect(warnings).toEqual(starting('defaultBackend.nodePort: 8080 is outside'));
  });

  test.each([
    ['/spec/type', 'ClusterIP', 'Keep type: NodePort'],
    ['/spec/ports/0/name', 'web', 'a port named http'],
  ])('a patch of %s that the controller cannot use is refused', (path, value, cause) => {
    const patch = patching('defaultBackendService', { op: 'replace', path, value });
    expect(errorsFor(patch)).toEqual(starting(`patch.defaultBackendService: .*${cause}`));
  });
});

test('a config as people type it gives the same objects', () => {
  const text = `\uFEFFplacement: { controlPlane: Require }
ingressGCE:
  image: registry.example/glbc:v1.41.1
  version: 1.40
  defaultBackend: { image: "${BACKEND.image}" }
  credentials: { type: hostfile, path: ${CREDENTIALS.HostFile.path} }
  project: 123456789012
  multizone: no
  nodeTags: prod-node
`.replaceAll('\n', '\r\n');
  expect(renderConfig(text)).toEqual(
    render({ ...HOST_KEY, version: '1.40', project: '123456789012', multizone: false }),
  );
});
