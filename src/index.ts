export { renderCoreDns } from './addons/coredns';
export { renderTraefik } from './addons/traefik';
export { renderConfig } from './config';
export { InputError, type Problem } from './kube/problems';
export type { KubeObject, ObjectMeta } from './kube/types';
export { toYaml } from './kube/yaml/write';
export { placeCommands, placeManifests } from './rewrite/place';
export type * from './schema/props';
export type { RenderResult } from './workload/render';
