// usage: node google-mock.mjs SETTINGS_JSON
// Stands in for all that ingress-gce asks of Google: the metadata server over HTTP, and the token endpoints and the
// Compute Engine API over HTTPS. Prints one line of JSON for each request.
import { createVerify } from 'node:crypto';
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { text } from 'node:stream/consumers';

const { host, metadataPort, apiPort, tls, publicKey, project, zone, network, tokenBody, address } = JSON.parse(
  process.argv[2],
);
const region = zone.replace(/-[a-z]$/, '');
const linkTo = (path) => `https://www.googleapis.com/compute/v1/${path}`;
const issued = new Set();
const resources = new Map();
const members = new Map();

const failure = (code, message) => [code, { error: { code, message, errors: [{ reason: message }] } }];

/** A token is named after the proof that was given for it, so that a test can tell which credentials were used. */
function issue(name) {
  issued.add(name);
  return { access_token: name, token_type: 'Bearer', expires_in: 3600 };
}

function metadata(path) {
  const value = {
    'project/project-id': project,
    'instance/zone': `projects/1/zones/${zone}`,
    'instance/network-interfaces/0/network': `projects/1/networks/${network}`,
    'instance/service-accounts/default/token': issue('instance'),
  }[path.replace('/computeMetadata/v1/', '')];
  return value === undefined ? failure(404, 'notFound') : [200, value];
}

function tokenForKey(body) {
  const [header, claims, signature] = new URLSearchParams(body).get('assertion').split('.');
  if (!createVerify('sha256').update(`${header}.${claims}`).verify(publicKey, signature, 'base64url'))
    return failure(400, 'invalid_grant');
  return [200, issue(JSON.parse(Buffer.from(claims, 'base64url')).iss)];
}

function tokenForBody(body) {
  if (body !== tokenBody) return failure(400, 'invalid_grant');
  return [200, { accessToken: issue('token-url').access_token, expireTime: new Date(Date.now() + 3_600_000) }];
}

function finishedOperation(path) {
  const scope = /^projects\/[^/]+\/(?:global|(?:zones|regions)\/[^/]+)/.exec(path)[0];
  return [200, { name: 'done', status: 'DONE', selfLink: linkTo(`${scope}/operations/done`) }];
}

function callMethod(path, method, body) {
  const known = members.get(path) ?? [];
  if (method === 'listInstances') return [200, { items: known }];
  if (method === 'getHealth') return [200, { healthStatus: [{ healthState: 'HEALTHY' }] }];
  if (method === 'addInstances') members.set(path, [...known, ...body.instances]);
  else if (method === 'setNamedPorts') Object.assign(resources.get(path), body);
  return finishedOperation(path);
}

/** Any collection of resources, with operations that are done at once. */
function compute(verb, path, body) {
  if (path.endsWith('/zones')) return [200, { items: [{ name: zone, region: linkTo(`regions/${region}`) }] }];
  const [, collection, name, method] =
    /^(projects\/[^/]+\/(?:global|(?:zones|regions)\/[^/]+)\/\w+)(?:\/([^/]+))?(?:\/(\w+))?$/.exec(path) ?? [];
  if (!collection) return failure(404, 'notFound');
  if (collection.endsWith('/operations')) return finishedOperation(path);
  if (!name && verb === 'GET')
    return [200, { items: [...resources].filter(([key]) => key.startsWith(`${collection}/`)).map(([, it]) => it) }];

  const key = `${collection}/${name ?? body.name}`;
  if (!name) {
    if (resources.has(key)) return failure(409, 'alreadyExists');
    const assigned = collection.endsWith('/forwardingRules') && { IPAddress: address };
    const where = collection.includes('/zones/') && { zone: linkTo(`projects/${project}/zones/${zone}`) };
    resources.set(key, { ...body, ...assigned, ...where, selfLink: linkTo(key) });
  } else if (!resources.has(key)) return failure(404, 'notFound');
  else if (method) return callMethod(key, method, body);
  else if (verb === 'GET') return [200, resources.get(key)];
  else if (verb === 'DELETE') [resources, members].forEach((it) => it.delete(key));
  else Object.assign(resources.get(key), body);
  return finishedOperation(path);
}

function answer(verb, path, token, body) {
  if (path.startsWith('/computeMetadata/')) return metadata(path);
  if (path === '/token') return tokenForKey(body);
  if (!issued.has(token)) return failure(401, 'unauthenticated');
  if (path === '/token-url') return tokenForBody(body);
  return compute(verb, path.replace(/^\/compute\/\w+\//, ''), body && JSON.parse(body));
}

async function serve(request, response) {
  const [path, body] = [request.url.split('?')[0], await text(request)];
  const token = request.headers.authorization?.replace('Bearer ', '');
  const [status, value] = answer(request.method, path, token, body);
  console.log(JSON.stringify({ verb: request.method, path, token, status, body }));
  response.writeHead(status, { 'Content-Type': 'application/json', 'Metadata-Flavor': 'Google' });
  response.end(typeof value === 'string' ? value : JSON.stringify(value));
}

const servers = [
  http.createServer(serve).listen(metadataPort, host),
  https.createServer(tls, serve).listen(apiPort, host),
];
await Promise.all(servers.map((server) => once(server, 'listening')));
console.log('listening');
