export { type Edit, type PlacedObject, placeObject, readPlaceOptions } from './object';
export { type PlaceOptions, placeOptionsSchema, type PlaceSettings } from './schema';
