export { SNAPSHOT_QUERY } from '../addons/coredns/adopt/queries';
