import { runProgram, serialized } from './support';

jest.mock('kube-addons/pulumi', () => jest.requireActual('../../src/pulumi'), { virtual: true });

test("the example takes over DNS, and routes its Ingress through Traefik's class", async () => {
  const { result, named, children } = await runProgram(() => jest.requireActual('../../examples/pulumi/index'));
  expect(await serialized({ ...result })).toEqual({ dnsAddress: '10.96.0.10', url: 'http://hello.example/' });
  expect(named('dns-workload')).toMatchObject({ retainOnDelete: true, provider: expect.stringContaining('adopting') });
  expect(named('adopting').inputs.upsertExistingObjects).toBe('true');

  const ingress = children.find(({ inputs }) => inputs.kind === 'Ingress')!;
  expect(ingress.inputs.spec.ingressClassName).toBe(named('edge-ingressClass').inputs.metadata.name);
  expect(ingress.inputs.spec.rules[0].http.paths[0].backend.service.name).toBe('hello-1a2b');
  expect(ingress.dependsOn).toContain('edge-service');
});
