import * as pulumi from '@pulumi/pulumi';
import * as z from 'zod';
import { defineAddon } from '../../src';
import { Addon } from '../../src/pulumi';
import { computed, runProgram, sorted, UNKNOWN } from './support';

const proxy = defineAddon({
  name: 'proxy',
  image: 'registry.example/proxy:v1',
  resources: { cpu: '50m', memory: '32Mi' },
  settings: z.object({
    backend: z.url(),
    port: z.int().min(1024),
    mode: z.enum(['tcp', 'http']).optional(),
    tier: z.enum(['gold']),
  }),
  build: ({ settings: { backend, port, mode = 'tcp' } }) => ({
    args: [new URL(backend).host, mode],
    ports: [{ name: 'http', port, servicePort: 80 }],
  }),
});
const settings = { backend: 'https://shop.example/', port: 8080, mode: 'http', tier: 'gold' } as const;

test.each(['backend', 'port', 'mode'])(
  'a setting (%s) may be an Output, and gives the objects of the definition',
  async (key) => {
    const program = () => new Addon('it', proxy, { settings: { ...settings, [key]: computed(settings[key]) } });
    const { objects, result } = await runProgram(program);
    expect(sorted(objects)).toEqual(sorted(proxy.render({ settings }).objects));
    expect(result.service).toBe(result.resources.service);

    const preview = await runProgram(program, { preview: true });
    expect(preview.children).toHaveLength(objects.length);
    expect(JSON.stringify(preview.named('it-workload').inputs.spec)).toContain(UNKNOWN);
    expect(JSON.stringify(preview.objects)).not.toMatch(/stand-in|3000\d/);
  },
);

test('refuses an Output for which no stand-in is valid, and what is no definition', async () => {
  await runProgram(() => {
    const tier = pulumi.output('gold' as const);
    expect(() => new Addon('a', proxy, { settings: { ...settings, tier } })).toThrow(
      /^settings.tier: .* Pass a plain value\.$/,
    );
    expect(() => new Addon('b', {} as any)).toThrow('This is not an add-on');
  });
});
