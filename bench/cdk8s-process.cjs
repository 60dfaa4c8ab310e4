// Usage: cdk8s-process.cjs WAY CLUSTERS FOLDER
// Synthesizes a fleet into the folder, with one App for each cluster, and prints the CPU time of the whole process.
const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { ApiObject, App, Chart } = require('cdk8s');

const [way, clusters, folder] = process.argv.slice(2);
const DISTRIBUTIONS = ['kubeadm', 'k3s', 'rke2', 'talos', 'k0s'];
const MODES = ['require', 'prefer', 'allow', 'default'];
const EXPOSE_TYPES = ['HostPort', 'LoadBalancer', 'NodePort'];

function propsOf(index) {
  const pick = (choices) => choices[index % choices.length];
  const shared = {
    cluster: { distribution: pick(DISTRIBUTIONS), kubernetesVersion: `1.${28 + (index % 7)}` },
    placement: { controlPlane: pick(MODES) },
    labels: { site: `site-${index}` },
  };
  const stubDomains = { [`site-${index}.example`]: [`10.${index >> 8}.${index & 255}.53`] };
  return {
    dns: { ...shared, stubDomains, bundledDnsDisabled: true },
    ingress: { ...shared, expose: { type: pick(EXPOSE_TYPES), address: `edge.site-${index}.example` } },
  };
}

const ours = { constructs: () => require('../lib/cdk8s'), bare: () => ({}) }[way]?.() ?? require('../lib');
const render = ({ dns, ingress }) => [...ours.renderCoreDns(dns).objects, ...ours.renderTraefik(ingress).objects];
const addAll = (chart, objects) => objects.forEach((object, index) => new ApiObject(chart, `${index}`, object));
const savedObjects = (index) => join(folder, 'objects', `${index}.json`);

const WAYS = {
  /** Objects that an earlier process rendered, so that none of our code is even loaded. */
  bare: (chart, index) => addAll(chart, JSON.parse(readFileSync(savedObjects(index), 'utf8'))),
  rendered: (chart, index) => addAll(chart, render(propsOf(index))),
  constructs(chart, index) {
    const { dns, ingress } = propsOf(index);
    new ours.CoreDns(chart, 'dns', dns);
    new ours.Traefik(chart, 'ingress', ingress);
  },
};

mkdirSync(join(folder, way), { recursive: true });
for (let index = 0; index < Number(clusters); index++) {
  if (way === 'objects') {
    writeFileSync(savedObjects(index), JSON.stringify(render(propsOf(index))));
  } else {
    const app = new App({ outdir: join(folder, way, `${index}`) });
    WAYS[way](new Chart(app, 'addons'), index);
    app.synth();
  }
}
const { user, system } = process.cpuUsage();
console.log((user + system) / 1000);
