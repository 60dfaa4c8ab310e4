import { DEFAULT_IMAGES } from '../../../src/addons/images';

export type ImageKind = 'busybox' | 'coredns' | 'traefik';

/** A public name, so that a cluster with a registry can run the same test pods. */
export const BUSYBOX_IMAGE = 'docker.io/library/busybox:1.37.0';

/** The names that each local image answers to on every node, whatever version it really holds. */
export const IMAGE_NAMES: Record<ImageKind, string[]> = {
  busybox: [BUSYBOX_IMAGE],
  coredns: ['registry.k8s.io/coredns/coredns:v1.8.4', DEFAULT_IMAGES.coreDns],
  traefik: [DEFAULT_IMAGES.traefik],
};
