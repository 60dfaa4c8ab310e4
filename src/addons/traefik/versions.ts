/** The oldest that has every flag we set, and asks for no permission that we leave out. */
export const OLDEST_TRAEFIK = '3.7.0';

/** The first with `aliasHeadersStrategy`. An older one exits on that flag. */
export const ALIAS_HEADERS_SINCE = '3.7.12';

/** The first whose Gateway API provider always watches TCPRoutes, and so needs Gateway API 1.6. */
export const TCP_ROUTES_SINCE = '3.8.0';
