import type { Diagnostics } from '../kube/problems';
import { isAtLeast, parseVersion, versionOfImage } from '../kube/version';
import type { Cluster } from '../placement/cluster';
import { advisoryWarning } from './advisories';

// Renovate updates these lines, by a pattern in renovate.json. Their advisories are in advisories.ts.
export const DEFAULT_IMAGES = {
  coreDns: 'registry.k8s.io/coredns/coredns:v1.15.0',
  // Not 3.8, which drops Gateway API 1.5: with those CRDs, a user's routes would stop without a change to the config.
  traefik: 'docker.io/library/traefik:v3.7.20',
  autoscaler: 'registry.k8s.io/cpa/cluster-proportional-autoscaler:v1.11.0',
};

export type Program = keyof typeof DEFAULT_IMAGES;

/** Versions that we accept, and that the default image's registry does not carry. */
const UNPUBLISHED_IMAGES = ['1.8.7', '1.9.0', '1.9.1', '1.9.2', '1.11.2'].map((version) =>
  withVersion(DEFAULT_IMAGES.coreDns, version),
);

export function withVersion(image: string, version: string): string {
  return image.replace(/:v[\d.]+$/, `:v${version}`);
}

export function defaultImage(which: Program, { imageRegistry }: Cluster): string {
  const image = DEFAULT_IMAGES[which];
  return imageRegistry ? imageRegistry + image.slice(image.indexOf('/')) : image;
}

/** The last part of an image's name, without the tag. */
export const programNameOf = (image: string): string => /([^/:@]*)(?::[^/@]*)?(?:@.*)?$/.exec(image)?.[1] ?? '';

const hasPatchNumber = (text: string): boolean => /\d\.\d+\.\d[^:/]*$/.test(text);

/** The warning for an image with critical advisories. A moving tag such as `v3.7` names no release, and gets none. */
export function advisoryOfImage(which: Program, image: string, statedVersion = ''): string | undefined {
  const tagged = hasPatchNumber(image.split('@')[0] ?? '') ? versionOfImage(image) : undefined;
  const release = hasPatchNumber(statedVersion) ? parseVersion(statedVersion)?.join('.') : tagged;
  return release && advisoryWarning(which, release);
}

export interface ImageChoice {
  image: string;
  version: string;
}

/** The image to run and its version, which decides the options that it can be given. */
export function chooseImage(
  which: Program,
  oldest: string,
  props: { image?: string; version?: string; cluster: Cluster },
  diagnostics: Diagnostics,
): ImageChoice {
  const usual = defaultImage(which, props.cluster);
  const stated = props.version && parseVersion(props.version)?.join('.');
  const image = props.image ?? (stated ? withVersion(usual, stated) : usual);
  const tagged = versionOfImage(image);
  const version = stated ?? tagged;
  // The tag of an image with another name, such as a build with more plugins, may be that build's own version.
  const isUsualProgram = programNameOf(image).endsWith(programNameOf(usual));
  const path = [stated ? 'version' : 'image'];
  const minorOf = (it: string): string => it.replace(/\.\d+$/, '');
  if (version === undefined) {
    diagnostics.error(
      'unknown-version',
      ['image'],
      'has no version in its tag, and the version decides which options it takes. Set version too.',
    );
  } else if (!isAtLeast(version, oldest)) {
    const hint = stated || isUsualProgram ? '' : " If the tag is not the program's version, set version too.";
    diagnostics.error('version-too-old', path, `version ${version} is too old. Use ${oldest} or later.${hint}`);
  } else if (stated && !props.image && !hasPatchNumber(props.version ?? '')) {
    diagnostics.error(
      'invalid-value',
      ['version'],
      `picks the image's tag, so it needs all three numbers, as in ${versionOfImage(usual)}.`,
    );
  } else if (stated && tagged && isUsualProgram && minorOf(stated) !== minorOf(tagged)) {
    diagnostics.warn(
      'version-mismatch',
      ['version'],
      `is ${props.version}, but the image's tag says ${tagged}. If the tag is right, remove this.`,
    );
  }
  if (UNPUBLISHED_IMAGES.includes(image)) {
    diagnostics.warn(
      'unpublished-image',
      path,
      `${image} was never published, so nodes cannot pull it. Choose another version, or an image from docker.io/coredns/coredns.`,
    );
  }
  const advisory = advisoryOfImage(which, image, props.version);
  if (advisory) diagnostics.warn('critical-advisory', path, advisory);
  return { image, version: version ?? versionOfImage(usual) ?? oldest };
}
