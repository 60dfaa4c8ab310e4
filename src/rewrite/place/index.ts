export { type Edit, type PlacedObject, placeObject, readPlaceOptions } from './object';
export { type PlaceOptions, placeOptionsSchema, type PlaceSettings } from './schema';
export { placeManifests } from './manifests';
export { placeCommands } from './patches';
export { checkSelection } from './selection';
