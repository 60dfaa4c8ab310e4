import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Outcomes } from './failing-program';

let outcomes: Outcomes;
beforeAll(() => {
  const args = ['--import', 'tsx', join(__dirname, 'failing-program.ts')];
  outcomes = JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
});

test.each<[keyof Outcomes, RegExp]>([
  ['badAddress', /^namespace: "Bad" is not a valid name\..*\nclusterIP: "10.96.0.300" is not an IP address/],
  ['loop', /^upstreams: 10.96.0.10 is this DNS Service itself/],
  ['noVersion', /^image: has no version in its tag.* Set version too\.$/],
  ['noNamespace', /^namespace: is an Output that came to nothing, which changes which objects exist/],
  ['secretText', /^clusterIP: \[secret\] is not an IP address, such as 192.0.2.1 or 2001:db8::1\.$/],
  ['secretNumber', /^annotations.pin: \[secret\] is not text/],
  ['secretKey', /^annotations: \[secret\] is not a valid key/],
  ['secretRespelled', /^clusterIP: \[secret\] is outside cluster.serviceCidr, 10.96.0.0\/12\./],
  ['secretPart', /^upstreams: \[secret\] is the CoreDNS pod itself/],
  ['secretVersion', /^image: version \[secret\] is too old\. Use 3\./],
  ['secretPlacement', /^spec.tolerations: Pod pod: "\[secret\]" is not a list\.$/],
])('%s fails with one message of ours, and nothing is created', (name, message) => {
  expect(outcomes[name]).toEqual({ errors: [expect.stringMatching(message)], hidesStack: true, created: [] });
  expect(outcomes[name].errors[0]).not.toMatch(/hunter2|4711|beef|127\.0\.0\.77|2\.11|stand-in/i);
});
