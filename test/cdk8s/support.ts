import { App, Chart } from 'cdk8s';
import { renderCoreDns, renderIngressGce, renderTraefik } from '../../src';
import { CoreDns, IngressGce, Traefik } from '../../src/cdk8s';

export const DNS = { cluster: { distribution: 'kubeadm' }, bundledDnsDisabled: true } as const;
export const TRAEFIK = { expose: { type: 'LoadBalancer' } } as const;
export const GCE = {
  image: 'registry.example/glbc:own',
  credentials: { type: 'NodeServiceAccount' },
  defaultBackend: { image: 'registry.example/404:v1' },
} as const;

/** Each construct, its renderer and its smallest props. */
export const ADDONS: [string, any, any, any][] = [
  ['CoreDns', CoreDns, renderCoreDns, DNS],
  ['Traefik', Traefik, renderTraefik, TRAEFIK],
  ['IngressGce', IngressGce, renderIngressGce, GCE],
];

export const newChart = (props = {}, appProps = {}) => new Chart(new App(appProps), 'chart', props);
export const synth = (chart: Chart) => ({ objects: chart.toJson() });

/** The lines that each test has printed as warnings. */
export function captureWarnings() {
  const printed: string[] = [];
  beforeEach(() => {
    printed.length = 0;
    jest.spyOn(console, 'warn').mockImplementation((line) => printed.push(line));
  });
  afterEach(() => jest.restoreAllMocks());
  return printed;
}
