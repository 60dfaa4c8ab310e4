import type { Diagnostics } from '../kube/problems';
import { isAtLeast, parseVersion, versionOfImage } from '../kube/version';
import type { Cluster } from '../placement/cluster';

export const DEFAULT_IMAGES = {
  coreDns: 'registry.k8s.io/coredns/coredns:v1.14.7',
  traefik: 'docker.io/library/traefik:v3.7.11',
  autoscaler: 'registry.k8s.io/cpa/cluster-proportional-autoscaler:v1.9.0',
};

export function defaultImage(which: keyof typeof DEFAULT_IMAGES, { imageRegistry }: Cluster): string {
  const image = DEFAULT_IMAGES[which];
  return imageRegistry ? imageRegistry + image.slice(image.indexOf('/')) : image;
}

export interface ImageChoice {
  image: string;
  version: string;
}

/** The image to run and its version, which decides the options that it can be given. */
export function chooseImage(
  which: keyof typeof DEFAULT_IMAGES,
  oldest: string,
  props: { image?: string; version?: string; cluster: Cluster },
  diagnostics: Diagnostics,
): ImageChoice {
  const usual = defaultImage(which, props.cluster);
  const stated = props.version && parseVersion(props.version)?.join('.');
  const image = props.image ?? (stated ? usual.replace(/:v[\d.]+$/, `:v${stated}`) : usual);
  const tagged = versionOfImage(image);
  const version = stated ?? tagged;
  const minorOf = (it: string): string => it.replace(/\.\d+$/, '');
  if (version === undefined) {
    diagnostics.error(
      ['image'],
      'has no version in its tag, and the version decides which options it takes. Set version too.',
    );
  } else if (!isAtLeast(version, oldest)) {
    diagnostics.error([stated ? 'version' : 'image'], `version ${version} is too old. Use ${oldest} or later.`);
  } else if (stated && !props.image && !/\d\.\d+\.\d/.test(props.version ?? '')) {
    diagnostics.error(
      ['version'],
      `picks the image's tag, so it needs all three numbers, as in ${versionOfImage(usual)}.`,
    );
  } else if (stated && tagged && minorOf(stated) !== minorOf(tagged)) {
    diagnostics.warn(
      ['version'],
      `is ${props.version}, but the image's tag says ${tagged}. If the tag is right, remove this.`,
    );
  }
  return { image, version: version ?? versionOfImage(usual) ?? oldest };
}
