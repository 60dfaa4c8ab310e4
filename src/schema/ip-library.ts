// A file of its own, so that the command loads the library only when `ipLibrary` asks for it.
export { fromByteArray, isValid, isValidCIDR, parse, parseCIDR, process } from 'ipaddr.js';
