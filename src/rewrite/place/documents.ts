export { objectsIn } from '../../manifests/objects';
