export * from '../manifests/objects'; // eslint-disable-line no-restricted-imports
