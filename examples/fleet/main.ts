import { mkdirSync, writeFileSync } from 'node:fs';
import { type ClusterProps, renderCoreDns, renderTraefik, toYaml } from 'kube-addons';

interface Site {
  cluster: ClusterProps;
  resolver: string;
}

const SITES: Record<string, Site> = {
  factory: {
    cluster: { distribution: 'k3s', kubernetesVersion: '1.33', controlPlaneNodes: 1 },
    resolver: '10.1.0.53',
  },
  office: {
    cluster: { distribution: 'talos', kubernetesVersion: '1.34', controlPlaneNodes: 3 },
    resolver: '10.2.0.53',
  },
  warehouse: {
    cluster: { distribution: 'kubeadm', kubernetesVersion: '1.29', controlPlaneNodes: 3, serviceCidr: '172.20.0.0/16' },
    resolver: '10.3.0.53',
  },
};

mkdirSync('dist', { recursive: true });
for (const [site, { cluster, resolver }] of Object.entries(SITES)) {
  // One intent for all. Each distribution's labels, taints, names and DNS address follow from `cluster`.
  const shared = { cluster, placement: { controlPlane: 'require' }, labels: { 'example.com/site': site } } as const;
  const addons = [
    renderCoreDns({
      ...shared,
      bundledDnsDisabled: true,
      upstreams: [resolver],
      k3sFiles: cluster.distribution === 'k3s',
    }),
    renderTraefik({
      ...shared,
      bundledIngressDisabled: true,
      expose: { type: 'NodePort', address: `${site}.example` },
    }),
  ];
  for (const warning of addons.flatMap(({ warnings }) => warnings)) console.warn(`${site}: ${warning}`);
  writeFileSync(`dist/${site}.yaml`, toYaml(addons.flatMap(({ objects }) => objects)));
}
