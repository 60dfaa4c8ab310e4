// usage: reset.mjs record|restore STATE_FOLDER, inside the cluster's namespaces
// `record` notes every object of a new cluster. `restore` puts the cluster back, and exits with 0 only once a fresh
// reading equals the record and no node runs a pod.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

const LIMIT_MS = 30_000;
// Beyond this, a new cluster is quicker.
const MAX_DELETIONS = 1200;
const PARALLEL_REQUESTS = 20;

const [action, state] = process.argv.slice(2);
const recordFile = join(state, 'new-cluster.json');
const [token] = readFileSync(join(state, 'pki/tokens.csv'), 'utf8').split(',');
const nodes = readdirSync(join(state, 'nodes'), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

function fail(reason) {
  console.error(reason);
  process.exit(1);
}

function send(method, path, body) {
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const headers = { authorization: `Bearer ${token}`, 'content-type': type };
  return fetch(`https://10.200.0.1:6443${path}`, { method, headers, body: JSON.stringify(body) });
}

async function get(path) {
  const response = await send('GET', path);
  if (!response.ok) throw new Error(`${path} gave status ${response.status}`);
  return response.json();
}

// A change that is refused shows in the next reading.
const change = async (...request) => (await send(...request)).text();

async function inParallel(items, action) {
  const queue = items.values();
  const work = async () => {
    for (const item of queue) await action(item);
  };
  await Promise.all(Array.from({ length: PARALLEL_REQUESTS }, work));
}

/** Custom kinds are among them, so their objects and finalizers go too. */
async function deletableResources() {
  const { groups } = await get('/apis');
  const bases = groups
    .filter(({ name }) => name !== 'events.k8s.io')
    .map(({ preferredVersion }) => `/apis/${preferredVersion.groupVersion}`);
  const lists = await Promise.all(['/api/v1', ...bases].map(get));
  return ['/api/v1', ...bases].flatMap((base, index) =>
    lists[index].resources
      .filter(({ verbs }) => verbs.includes('list') && verbs.includes('delete'))
      .map(({ name }) => ({ base, name })),
  );
}

/** Every object, by its path. */
async function readObjects() {
  const objects = {};
  await inParallel(await deletableResources(), async ({ base, name }) => {
    for (const object of (await get(`${base}/${name}`)).items) {
      const { namespace, name: objectName } = object.metadata;
      const scope = namespace ? `/namespaces/${namespace}` : '';
      objects[`${base}${scope}/${name}/${encodeURIComponent(objectName)}`] = object;
    }
  });
  return objects;
}

const isEvent = (path) => /^\/api\/v1\/namespaces\/[^/]+\/events\//.test(path);

/** An object without what moves by itself. */
function lasting(path, { metadata: { resourceVersion, managedFields, generation, ...metadata }, status, ...rest }) {
  if (path.includes('/leases/')) return {};
  const conditions = status?.nodeInfo && status.conditions.map(({ type, status }) => `${type}=${status}`);
  return { ...rest, metadata, ...(conditions && { status: { conditions, allocatable: status.allocatable } }) };
}

const summaryOf = (objects) =>
  Object.fromEntries(
    Object.entries(objects)
      .filter(([path]) => !isEvent(path))
      .map(([path, object]) => [path, lasting(path, object)]),
  );

const output = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' });
const lines = (text) => text.split('\n').filter(Boolean);
const ctr = (node) => ['-a', join(state, 'nodes', node, 'containerd.sock'), '-n', 'k8s.io'];
const readNetwork = () => output('ip', '-4', '-brief', 'address') + output('ip', '-4', 'route');

/** Kills a node's containers. Gives whether it still had any, or a pod's network, which holds its host ports. */
function killPods(node) {
  const tasks = lines(output('ctr', ...ctr(node), 'tasks', 'list', '-q'));
  for (const task of tasks) spawnSync('ctr', [...ctr(node), 'tasks', 'kill', '--signal=KILL', task]);
  return tasks.length > 0 || output('ip', '-n', node, '-brief', 'link').includes('veth');
}

async function remove(path, objects) {
  const { metadata } = objects[path];
  await change('DELETE', path, { gracePeriodSeconds: 0, propagationPolicy: 'Background' });
  if (metadata.finalizers && !path.includes('/customresourcedefinitions/')) {
    await change('PATCH', path, { metadata: { finalizers: null } });
  }
  // The namespace controller would take five seconds more to find it empty.
  const isEmpty = () => Object.values(objects).every((other) => other.metadata.namespace !== metadata.name);
  if (/^\/api\/v1\/namespaces\/[^/]+$/.test(path) && metadata.deletionTimestamp && isEmpty()) {
    await change('PUT', `${path}/finalize`, { metadata: { name: metadata.name }, spec: { finalizers: [] } });
  }
}

/** Makes one pass at putting the objects back, and gives the paths of those that differed from the record. */
async function restoreObjects(recorded) {
  const objects = await readObjects();
  const added = Object.keys(objects).filter((path) => !(path in recorded));
  const missing = Object.keys(recorded).filter((path) => !(path in objects));
  if (added.length > MAX_DELETIONS) fail(`it holds ${added.length} objects to delete`);
  if (missing.length > 0) fail(`it lacks ${missing.join(', ')}`);
  const changed = Object.keys(recorded).filter(
    (path) => !isDeepStrictEqual(lasting(path, objects[path]), recorded[path]),
  );

  await inParallel(added, (path) => remove(path, objects));
  await inParallel(changed, async (path) => {
    const { metadata, status, ...rest } = recorded[path];
    const { resourceVersion } = objects[path].metadata;
    const response = await send('PUT', path, { ...rest, metadata: { ...metadata, resourceVersion } });
    if (response.status === 422) fail(`${path} cannot be changed back: ${(await response.json()).message}`);
  });
  return [...added.filter((path) => !isEvent(path)), ...changed];
}

async function restore() {
  const recorded = JSON.parse(readFileSync(recordFile, 'utf8'));
  if (readNetwork() !== recorded.network) fail('its addresses or routes have changed');
  const deadline = Date.now() + LIMIT_MS;
  for (;;) {
    const left = await restoreObjects(recorded.objects).catch((error) => [error.message]);
    left.push(...nodes.filter(killPods).map((node) => `pods on ${node}`));
    if (left.length === 0) break;
    if (Date.now() > deadline) fail(`these remain: ${left.slice(0, 10).join(', ')}`);
    await sleep(200);
  }
  for (const node of nodes) {
    output('nsenter', `--net=/run/netns/${node}`, 'sh', '-c', 'conntrack -F 2>&1');
    // The images stay, under names that no suite uses.
    const names = lines(output('ctr', ...ctr(node), 'images', 'list', '-q')).filter(
      (it) => !/^(packed\.test\/|sha256:)/.test(it),
    );
    if (names.length > 0) output('ctr', ...ctr(node), 'images', 'remove', ...names);
  }
  for (const log of readdirSync(join(state, 'log'))) truncateSync(join(state, 'log', log));
}

/** The controllers may still be making their own objects, so it waits for two equal readings. */
async function record() {
  for (let previous; ; await sleep(300)) {
    const objects = summaryOf(await readObjects());
    if (isDeepStrictEqual(objects, previous)) {
      return writeFileSync(recordFile, JSON.stringify({ objects, network: readNetwork() }));
    }
    previous = objects;
  }
}

await { record, restore }[action]();
