// Sends 100 lookups and/or requests a second, each on a new socket, until standard input closes.
// Prints "ready" once every target answers, then the counts as JSON.
import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

const INTERVAL_MS = 10;
const MAX_ATTEMPTS = 30_000;
const MAX_DURATION_MS = 300_000;
const WARM_UP_MS = 60_000;
const WARM_UP_STREAK = 20;

function lookUp({ server, name, timeoutMs = 2000 }) {
  const resolver = new Resolver({ timeout: timeoutMs, tries: 1 });
  resolver.setServers([server]);
  return resolver.resolve4(name);
}

// Like many clients, not one: a node remembers a failed connection for two minutes, and would send a new one from the
// same port to the same dead pod. Starting from the clock keeps one probe clear of the ports of the one before.
let connections = Math.floor(Date.now() / INTERVAL_MS);
const nextPort = () => 11_000 + (connections++ % 21_000);

async function request({ url, host, timeoutMs = 5000 }) {
  const options = {
    agent: false,
    localPort: nextPort(),
    headers: host ? { host } : {},
    signal: AbortSignal.timeout(timeoutMs),
  };
  const response = await new Promise((resolve, reject) => get(url, options, resolve).on('error', reject));
  await once(response.resume(), 'end');
  if (response.statusCode !== 200) throw new Error(`status ${response.statusCode}`);
}

// A resolver tries again; an HTTP client does not.
const PROTOCOLS = { dns: { send: lookUp, tries: 2 }, http: { send: request, tries: 1 } };

const probes = Object.entries(JSON.parse(process.argv[2])).map(([kind, target]) => ({
  kind,
  tries: PROTOCOLS[kind].tries,
  send: () => PROTOCOLS[kind].send(target),
  counts: { sent: 0, failed: 0, lost: 0, errors: {} },
}));

// Nodes learn of new endpoints a moment after a rollout ends, which is not the action's fault.
async function warmUp({ kind, send }) {
  const deadline = Date.now() + WARM_UP_MS;
  for (let streak = 0; streak < WARM_UP_STREAK; await sleep(5 * INTERVAL_MS)) {
    try {
      await send();
      streak++;
    } catch (error) {
      streak = 0;
      if (Date.now() > deadline) fail(`the ${kind} target does not answer before the load starts: ${error.message}`);
    }
  }
}

async function attempt({ send, tries, counts }, sentAtMs) {
  counts.sent++;
  for (let tried = 0; tried < tries; tried++) {
    try {
      return await send();
    } catch (error) {
      const cause = error.code ?? error.message;
      counts.errors[cause] = (counts.errors[cause] ?? 0) + 1;
      if (tried === 0) counts.failed++;
    }
  }
  counts.lost++;
  counts.firstLossMs = Math.min(counts.firstLossMs ?? sentAtMs, sentAtMs);
  counts.lastLossMs = Math.max(counts.lastLossMs ?? sentAtMs, sentAtMs);
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

let stopped = false;
process.stdin.on('end', () => (stopped = true)).resume();
await Promise.all(probes.map(warmUp));
console.log('ready');

const start = performance.now();
const elapsed = () => Math.round(performance.now() - start);
const attempts = [];
for (let round = 1, due = 0; !stopped; round++) {
  if (round > MAX_ATTEMPTS || elapsed() > MAX_DURATION_MS) fail('the action outlasted the five minutes of load');
  for (const probe of probes) attempts.push(attempt(probe, elapsed()));
  // Makes up for short stalls of a busy machine, but never with a flood.
  due = Math.max(due + INTERVAL_MS, elapsed() - 10 * INTERVAL_MS);
  await sleep(Math.max(0, due - elapsed()));
}
const durationMs = elapsed();
await Promise.all(attempts);
console.log(JSON.stringify({ durationMs, ...Object.fromEntries(probes.map(({ kind, counts }) => [kind, counts])) }));
