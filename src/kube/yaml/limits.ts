export * from '../../manifests/limits'; // eslint-disable-line no-restricted-imports
