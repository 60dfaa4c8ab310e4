import { parse } from 'yaml';
import { runCli } from '../support/cli';

const ROLE = { key: 'node-role.kubernetes.io/control-plane', operator: 'Exists' };
const CRITICAL = { key: 'CriticalAddonsOnly', operator: 'Exists' };

async function synth(config: object) {
  const stdin = JSON.stringify({ cluster: { distribution: 'kops' }, coreDns: {}, ...config });
  const result = await runCli(['synth', '--kops', '-'], { stdin });
  return { ...result, kubeDNS: parse(result.stdout)?.spec.kubeDNS };
}

test('require gives tolerations and affinity, and the node selector joins the term', async () => {
  const { kubeDNS, stderr } = await synth({ placement: { controlPlane: 'require', nodeSelector: { pool: 'a' } } });
  expect(Object.keys(kubeDNS).sort()).toEqual(['affinity', 'tolerations']);
  expect(kubeDNS.tolerations).toContainEqual(ROLE);
  expect(kubeDNS.tolerations.filter(({ key }) => key === CRITICAL.key)).toEqual([CRITICAL]);
  expect(kubeDNS.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms).toEqual([
    { matchExpressions: [{ key: 'pool', operator: 'In', values: ['a'] }, ROLE] },
  ]);
  expect(stderr).toBe('');
});

test("custom tolerations keep kOps' default one, which they would replace", async () => {
  const own = { key: 'dns', operator: 'Exists' };
  expect((await synth({ coreDns: { placement: { tolerations: [own] } } })).kubeDNS).toEqual({
    tolerations: [CRITICAL, own],
  });
});

test('what it cannot carry is named', async () => {
  const { stderr, status } = await synth({ coreDns: { replicas: 3, placement: { spread: 'require' } } });
  expect(stderr).toContain('only tolerations and affinity, not replicas, placement.spread.');
  expect(status).toBe(0);
});

test.each([
  [{ coreDns: undefined }, 'names no CoreDNS'],
  [{ placement: { controlPlane: 'requier' } }, 'Did you mean require?'],
])('%j is refused with no output', async (config, message) => {
  expect(await synth(config)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
