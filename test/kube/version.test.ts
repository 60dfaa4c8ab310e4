import { isAtLeast, parseVersion, versionOfImage } from '../../src/kube/version';

it.each([
  ['1.34', [1, 34, 0]],
  ['V1.34.3', [1, 34, 3]],
  ['v1.31.4+k3s1', [1, 31, 4]],
  ['v1.30.8-eks-2d5f260', [1, 30, 8]],
  ['1.27+', [1, 27, 0]],
  ...['', '1', 'latest', '1.x', '1.2.3.4', '1.34\n'].map((text) => [text, undefined]),
] as any)('reads %j as %j', (text: any, version) => expect(parseVersion(text)).toEqual(version));

it.each([
  ['1.10', '1.9', true],
  ['1.9', '1.10', false],
  ['1.27', '1.27.0', true],
  ['1.27', '1.27.1', false],
  ['2.0', '1.99.9', true],
  ['v1.27.0-gke.1', '1.27', true],
])('%s is at least %s: %s', (version, minimum, expected) => expect(isAtLeast(version, minimum)).toBe(expected));

it('does not compare what is not a version', () => expect(() => isAtLeast('latest', '1.0')).toThrow('Cannot compare'));

it.each([
  ['traefik:v3.7', '3.7.0'],
  ['mirror.example:5000/coredns:1.11.3-eksbuild.1@sha256:abc', '1.11.3'],
  ['mirror.example:5000/coredns', undefined],
  ['coredns@sha256:1.2', undefined],
  ['coredns:latest', undefined],
])('finds the version of %s', (image, version) => expect(versionOfImage(image)).toBe(version));
