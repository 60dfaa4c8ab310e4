// Synthesizes a fleet, one App for each cluster, from our constructs and from the same objects as bare ApiObjects.
// Prints the CPU time of each. They take turns, so that a busy machine slows both alike.
const assert = require('node:assert');
const { ApiObject, App, Chart } = require('cdk8s');
const { renderCoreDns, renderTraefik } = require('../lib');
const { CoreDns, Traefik } = require('../lib/cdk8s');

const DISTRIBUTIONS = ['kubeadm', 'k3s', 'rke2', 'talos', 'k0s'];
const MODES = ['require', 'prefer', 'allow', 'default'];
const EXPOSE_TYPES = ['HostPort', 'LoadBalancer', 'NodePort'];
const TURN = 50;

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

const objectsOf = ({ dns, ingress }) => [...renderCoreDns(dns).objects, ...renderTraefik(ingress).objects];

function addConstructs(chart, { dns, ingress }) {
  new CoreDns(chart, 'dns', dns);
  new Traefik(chart, 'ingress', ingress);
}

const addBare = (chart, objects) => objects.forEach((object, index) => new ApiObject(chart, `${index}`, object));

const totals = { constructs: 0, bare: 0 };
function synthesize(side, add, inputs) {
  const start = process.cpuUsage();
  const texts = inputs.map((input) => {
    const app = new App();
    add(new Chart(app, 'addons'), input);
    return app.synthYaml();
  });
  const { user, system } = process.cpuUsage(start);
  totals[side] += (user + system) / 1000;
  return texts;
}

const clusters = Number(process.argv[2]);
if (process.argv[3] === 'objects') {
  // Another process renders the bare side's objects, or that would warm our code up for free.
  console.log(JSON.stringify(Array.from({ length: clusters }, (_, index) => objectsOf(propsOf(index)))));
} else {
  const objects = JSON.parse(require('node:fs').readFileSync(process.argv[3], 'utf8'));
  for (let first = 0; first < clusters; first += TURN) {
    const some = objects.slice(first, first + TURN);
    const props = some.map((_, index) => propsOf(first + index));
    const sides = [() => synthesize('constructs', addConstructs, props), () => synthesize('bare', addBare, some)];
    const [one, other] = (first % (2 * TURN) === 0 ? sides : sides.reverse()).map((side) => side());
    assert.deepStrictEqual(one, other);
  }
  console.log(JSON.stringify(totals));
}
