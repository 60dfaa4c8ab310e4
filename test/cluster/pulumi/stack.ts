import { copyFileSync, existsSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import type { Cluster } from '../harness';

const ROOT = join(__dirname, '../../..');

/** Compiles a program or a policy pack into a folder, with the sources of kube-addons as its dependency. */
export function compile(source: string, folder: string): void {
  buildSync({
    entryPoints: [source],
    outfile: join(folder, 'index.js'),
    alias: { 'kube-addons': join(ROOT, 'src/index.ts'), 'kube-addons/pulumi': join(ROOT, 'src/pulumi/index.ts') },
    bundle: true,
    external: ['@pulumi/*'],
    platform: 'node',
  });
  if (existsSync(join(folder, 'node_modules'))) return;
  // Pulumi searches all of node_modules for plugins on every run, so it gets a small one.
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(join(ROOT, 'node_modules/@pulumi'), join(folder, 'node_modules/@pulumi'));
  writeFileSync(join(folder, 'package.json'), '{ "main": "index.js", "version": "1.0.0" }');
}

/** A stack under the real engine, with its state in a folder that lasts as long as the suite. */
export class Stack {
  readonly folder: string;
  private isCreated = false;

  constructor(
    private readonly cluster: Cluster,
    program: string,
  ) {
    const runtime = 'runtime: { name: nodejs, options: { typescript: false } }';
    const usual = cluster.writeFile('Pulumi.yaml', `name: test\n${runtime}\n`);
    const own = join(dirname(program), 'Pulumi.yaml');
    this.folder = mkdtempSync(join(dirname(usual), 'stack-'));
    copyFileSync(existsSync(own) ? own : usual, join(this.folder, 'Pulumi.yaml'));
    this.use(program);
  }

  use(program: string): void {
    compile(program, this.folder);
  }

  /** Runs a `pulumi` command that may fail. */
  async tryRun(...args: string[]): Promise<{ output: string; stdout: string; status: number | null }> {
    if (!this.isCreated) {
      this.isCreated = true;
      await this.run('stack', 'init', 'test');
    }
    const env = {
      PULUMI_HOME: join(this.folder, 'home'),
      PULUMI_BACKEND_URL: `file://${this.folder}`,
      PULUMI_CONFIG_PASSPHRASE: 'test',
      PULUMI_SKIP_UPDATE_CHECK: 'true',
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: 'true',
      PULUMI_DISABLE_REGISTRY_RESOLVE: 'true',
      NODE_COMPILE_CACHE: join(dirname(this.folder), 'node-cache'),
    };
    // Without the limit, a deadlock would last until the provider's own, which is ten minutes.
    const command = ['timeout', '--signal=INT', '--kill-after=10', '200', 'pulumi', '--non-interactive', ...args];
    const { stdout, stderr, status } = await this.cluster.tryRun(command, { env, cwd: this.folder });
    return { output: stdout + stderr, stdout, status };
  }

  async run(...args: string[]): Promise<string> {
    const { output, stdout, status } = await this.tryRun(...args);
    if (status === 0) return stdout;
    const pods = await this.cluster.tryKubectl(['get', 'pods', '-A', '-o', 'wide']);
    throw new Error(`pulumi ${args.join(' ')} ended with status ${status}\n${output}\n${pods.stdout}`);
  }

  /** Sets these keys of the config, and updates. */
  up(config: Record<string, unknown> = {}, ...flags: string[]): Promise<string> {
    return this.run('up', '--yes', '--skip-preview', ...configFlags(config), ...flags);
  }

  /** The steps of a preview, each with the name of its resource, and the messages. */
  async preview(config: Record<string, unknown> = {}): Promise<{ steps: any[]; diagnostics: any[] }> {
    const { steps, diagnostics = [] } = JSON.parse(await this.run('preview', '--json', ...configFlags(config)));
    return { steps: steps.map((step) => ({ ...step, name: step.urn.split('::').at(-1) })), diagnostics };
  }

  expectNoChanges(): Promise<string> {
    return this.run('preview', '--refresh', '--expect-no-changes', '--diff');
  }

  destroy(): Promise<string> {
    return this.run('destroy', '--yes', '--skip-preview');
  }

  /** The resources in the state, by name. Secrets stay encrypted. */
  async state(): Promise<Record<string, any>> {
    const { resources = [] } = JSON.parse(await this.run('stack', 'export')).deployment;
    return Object.fromEntries(resources.map((resource) => [resource.urn.split('::').at(-1), resource]));
  }
}

export const configFlags = (config: Record<string, unknown>): string[] =>
  Object.entries(config).map(([key, it]) => `--config=${key}=${typeof it === 'string' ? it : JSON.stringify(it)}`);
