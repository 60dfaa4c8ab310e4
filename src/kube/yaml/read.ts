/* eslint-disable no-restricted-imports */
export { readDocuments } from '../../manifests/documents';
export type { Source } from '../../manifests/text';
export { readsAsNumber } from './numbers';
export const KUBECTL_SCHEMA = 'kubectl';
