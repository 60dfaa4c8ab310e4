import { unlessEmpty } from '../../kube/json';
import type { TraefikContext } from './context';
import type { Feature } from './feature';
import { routingFile } from './files';
import { compileMiddlewares } from './middlewares';
import { allListeners, type Listener, type Listeners } from './ports';
import type { TraefikSettings } from './schema';

type Dashboard = NonNullable<TraefikSettings['dashboard']>;

const NAME = 'kube-addons-dashboard';

function checkAccess({ props, diagnostics }: TraefikContext, dashboard: Dashboard): void {
  const { host, secretName, allowFrom } = dashboard;
  if (!host && allowFrom) {
    diagnostics.error(
      'missing-value',
      ['dashboard', 'host'],
      'is not set, so allowFrom has no effect. Set it, or remove allowFrom.',
    );
  }
  if (!host || secretName) return;
  const { type, externalTrafficPolicy } = props.expose;
  const seesNodes = (type === 'LoadBalancer' || type === 'NodePort') && externalTrafficPolicy !== 'Local';
  if (!allowFrom || allowFrom.some((range) => range.endsWith('/0'))) {
    diagnostics.error(
      'open-dashboard',
      ['dashboard', 'host'],
      'would show every route to anyone. Set secretName for a login, or list your own addresses in allowFrom.',
    );
  } else if (!props.proxyProtocol && (seesNodes || props.trustedProxies)) {
    diagnostics.warn(
      'client-address-hidden',
      ['dashboard', 'allowFrom'],
      `sees the address of ${props.trustedProxies ? 'your proxy' : 'a node'} in place of the client's, so it admits ` +
        'everyone or no one. Add secretName, or keep the address with proxyProtocol or externalTrafficPolicy: Local.',
    );
  }
}

function checkPort({ diagnostics }: TraefikContext, own: Listener, listeners: Listeners): void {
  const { containerPort } = own;
  const other = allListeners(listeners).find((it) => it.protocol === 'TCP' && it.containerPort === containerPort);
  if (!other) return;
  diagnostics.error(
    'duplicate-port',
    own.path,
    `the dashboard and ${other.entryPoint} both use port ${containerPort}/TCP. Change one of the two ports.`,
  );
}

export function dashboard(context: TraefikContext, listeners: Listeners): Feature {
  const settings = context.props.dashboard;
  if (!settings || !listeners.dashboard) return {};
  checkAccess(context, settings);
  checkPort(context, listeners.dashboard, listeners);

  const { host, secretName, allowFrom } = settings;
  const { definitions, fileSources } = compileMiddlewares({
    ...(allowFrom && { [`${NAME}-addresses`]: { ipAllowList: { sourceRange: allowFrom } } }),
    ...(secretName && { [`${NAME}-login`]: { basicAuth: { secretName } } }),
  });
  const service = 'api@internal';
  const routers = {
    [`${NAME}-local`]: {
      entryPoints: [listeners.dashboard.entryPoint],
      rule: 'PathPrefix(`/`)',
      middlewares: secretName && [`${NAME}-login`],
      service,
    },
    // With no tls of its own, it takes the entry point's, and so a certificate from acme.
    [NAME]: host && {
      entryPoints: [listeners.websecure.entryPoint],
      rule: `Host(\`${host}\`)`,
      middlewares: Object.keys(definitions),
      service,
    },
  };
  return {
    flags: { api: true, 'api.dashboard': true },
    files: { 'dashboard.yaml': routingFile({ http: { routers, middlewares: unlessEmpty(definitions) } }) },
    fileSources,
  };
}
