import { App, Chart } from 'cdk8s';
import * as root from '../../src';
import * as constructs from '../../src/cdk8s';
import { EVERY_ADDON } from '../support/addons';

const smallest = (key: string) => EVERY_ADDON.find((it) => it.key === key)!.props;
export const [DNS, TRAEFIK, GCE] = ['coreDns', 'traefik', 'ingressGce'].map(smallest);

/** Each construct, its renderer and its smallest props. */
export const ADDONS = EVERY_ADDON.map(({ className, props }): [string, any, any, any] => [
  className,
  constructs[className],
  root[`render${className}`],
  props,
]);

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
