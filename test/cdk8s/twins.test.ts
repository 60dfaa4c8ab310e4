import { Chart, Testing } from 'cdk8s';
import { Traefik } from '../../src/cdk8s';

const expose = { type: 'LoadBalancer' } as const;

test('two constructs with one name in a chart fail the synthesis', () => {
  const chart = Testing.chart();
  new Traefik(chart, 'public', { expose });
  new Traefik(chart, 'internal', { expose });
  expect(() => chart.toJson()).toThrow('[test/internal] and test/public both generate traefik/traefik');
});

test('they may have their own names, or be in charts for different clusters', () => {
  const app = Testing.app();
  const [one, other] = [new Chart(app, 'one'), new Chart(app, 'other')];
  new Traefik(one, 'public', { expose });
  new Traefik(one, 'internal', { expose, name: 'internal' });
  new Traefik(other, 'public', { expose });
  expect(app.synthYaml().match(/^kind: Deployment$/gm)).toHaveLength(3);
});
