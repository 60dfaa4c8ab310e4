import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

const root = join(__dirname, '../..');
const file = join(__dirname, 'consumer.ts');
const example = join(root, 'examples/pulumi/index.ts');
const source = `
import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { defineAddon } from 'kube-addons';
import * as z from 'zod';
import { Addon, AddonGroup, CoreDns, IngressGce, placeWorkloads, Traefik } from 'kube-addons/pulumi';

declare const text: pulumi.Output<string>;
declare const list: pulumi.Output<string[]>;
declare const map: pulumi.Output<Record<string, string>>;

const dns = new CoreDns('a', {
  clusterIP: text, image: text, annotations: map, takeOver: true, upstreams: list, hosts: { a: text, b: [text], c: list },
  stubDomains: { a: [text, '10.0.0.1'], b: { servers: list, policy: 'sequential' } }, env: [{ name: 'A', value: text }],
});
const edge = new Traefik('b', { namespace: text, expose: { type: 'HostPort', address: text }, tls: { secretName: text } });
new IngressGce('c', {
  image: text, project: text, network: text, nodeTags: [text],
  credentials: { type: 'Secret', secretName: text }, defaultBackend: { image: text },
});
new Traefik('d', {
  expose: { type: 'HostPort' }, replicas: pulumi.output(2), extraArgs: [text], placement: { nodeSelector: map },
  env: [{ name: text }], volumes: [{ name: text, secret: { secretName: text } }], takeOver: { force: false },
  patch: { workload: [{ op: 'add', path: '/a', value: text }] },
}, { parent: new AddonGroup('e', { placement: { nodeSelector: { pool: text } } }) });
const own = defineAddon({
  name: 'a', image: 'a', resources: { cpu: '1', memory: '1Gi' }, settings: z.object({ word: z.string() }), build: () => ({}),
});
new Addon('f', own, { settings: { word: text }, image: text });
// @ts-expect-error
new Addon('f', own, { settings: { word: list } });
const ips: pulumi.Output<string[]> = edge.addresses.ips;
const address: pulumi.Output<string> = dns.clusterIP;
const service: k8s.core.v1.Service = edge.service;
const place = placeWorkloads({ placement: { controlPlane: 'allow' } });
const opts: pulumi.ResourceOptions = { transforms: [place], transformations: [place] };

// @ts-expect-error
new CoreDns('a', { replicas: text });
// @ts-expect-error
new CoreDns('a', { clusterIP: list });
// @ts-expect-error
new CoreDns('a', { env: [{ value: text }] });
// @ts-expect-error
new Traefik('b', { expose: { type: text } });
// @ts-expect-error
new Traefik('b', { expose: { type: 'HostPort' }, takeOver: pulumi.output(true) });
// @ts-expect-error
new IngressGce('c', { credentials: { type: 'NodeServiceAccount' }, defaultBackend: { image: text } });
`;

const registry = ts.createDocumentRegistry();

function serviceFor(module: ts.ModuleKind, moduleResolution: ts.ModuleResolutionKind): ts.LanguageService {
  const paths = {
    'kube-addons': [join(root, 'src/index.ts')],
    'kube-addons/pulumi': [join(root, 'src/pulumi/index.ts')],
  };
  const options = { module, moduleResolution, paths, strict: true, target: ts.ScriptTarget.ES2023, types: ['node'] };
  const host: ts.LanguageServiceHost = {
    ...ts.sys,
    useCaseSensitiveFileNames: () => true,
    getCurrentDirectory: () => root,
    getCompilationSettings: () => options,
    getScriptFileNames: () => [file, example],
    getScriptVersion: () => '1',
    getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(name === file ? source : readFileSync(name, 'utf8')),
    getDefaultLibFileName: ts.getDefaultLibFilePath,
  };
  return ts.createLanguageService(host, registry);
}

test.each([
  ['node16', ts.ModuleKind.Node16, ts.ModuleResolutionKind.Node16],
  ['bundler', ts.ModuleKind.ESNext, ts.ModuleResolutionKind.Bundler],
])('under %s, Outputs of the right type fit, and hovers are kept', (_, module, resolution) => {
  const service = serviceFor(module, resolution);
  const errors = [file, example].flatMap((name) => service.getSemanticDiagnostics(name));
  expect(errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'))).toEqual([]);

  const hover = (text: string) =>
    ts.displayPartsToString(service.getQuickInfoAtPosition(file, source.indexOf(text))?.documentation);
  expect(hover('clusterIP: text')).toContain('kubelets');
  expect(hover('address: text')).toContain("Ingress's status");
  expect(hover('project: text')).toContain('ID of the project');
  expect(hover('takeOver: true')).toContain('upsertExistingObjects');
});
