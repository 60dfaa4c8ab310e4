// Renders and serializes as many different clusters as its argument says, and prints its peak memory in MiB.
const { renderCoreDns, renderTraefik, toYaml } = require('../lib');

const DISTRIBUTIONS = ['kubeadm', 'k3s', 'rke2', 'talos', 'k0s'];
const MODES = ['require', 'prefer', 'allow', 'default'];
const EXPOSE_TYPES = ['HostPort', 'LoadBalancer', 'NodePort'];

let bytes = 0;
for (let index = 0; index < Number(process.argv[2]); index++) {
  const pick = (choices) => choices[index % choices.length];
  const shared = {
    cluster: { distribution: pick(DISTRIBUTIONS), kubernetesVersion: `1.${28 + (index % 7)}` },
    placement: { controlPlane: pick(MODES) },
    labels: { site: `site-${index}` },
  };
  const dns = renderCoreDns({
    ...shared,
    stubDomains: { [`site-${index}.example`]: [`10.${index >> 8}.${index & 255}.53`] },
  });
  const ingress = renderTraefik({
    ...shared,
    expose: { type: pick(EXPOSE_TYPES), address: `edge.site-${index}.example` },
  });
  bytes += Buffer.byteLength(toYaml([...dns.objects, ...ingress.objects]));
}
console.log(JSON.stringify({ bytes, peakMib: process.resourceUsage().maxRSS / 1024 }));
