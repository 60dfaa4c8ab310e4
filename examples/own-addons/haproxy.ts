import { defineAddon } from 'kube-addons';

const READ = ['get', 'list', 'watch'];
const fromPod = (name: string, fieldPath: string) => ({ name, valueFrom: { fieldRef: { fieldPath } } });

/** HAProxy's ingress controller. Each instance serves the IngressClass that has its name. */
export const haproxy = defineAddon({
  name: 'haproxy',
  image: 'docker.io/haproxytech/kubernetes-ingress:3.1.7',
  resources: { cpu: '250m', memory: '512Mi' },
  build: ({ name, namespace }) => ({
    args: [
      `--ingress.class=${name}`,
      `--publish-service=${namespace}/${name}`,
      '--http-bind-port=8080',
      '--https-bind-port=8443',
    ],
    env: [
      fromPod('POD_NAME', 'metadata.name'),
      fromPod('POD_NAMESPACE', 'metadata.namespace'),
      fromPod('POD_IP', 'status.podIP'),
    ],
    ports: [
      { name: 'http', port: 8080, servicePort: 80 },
      { name: 'https', port: 8443, servicePort: 443 },
      { name: 'health', port: 1042 },
    ],
    healthCheck: { port: 'health', path: '/healthz' },
    // The controller writes HAProxy's configuration into the image's own folders.
    securityContext: {
      runAsUser: 1000,
      runAsGroup: 1000,
      readOnlyRootFilesystem: false,
      capabilities: { add: ['NET_BIND_SERVICE'] },
    },
    clusterPermissions: [
      {
        apiGroups: [''],
        resources: ['configmaps', 'endpoints', 'namespaces', 'nodes', 'pods', 'secrets', 'services'],
        verbs: READ,
      },
      { apiGroups: ['discovery.k8s.io'], resources: ['endpointslices'], verbs: READ },
      { apiGroups: ['networking.k8s.io'], resources: ['ingresses', 'ingressclasses'], verbs: READ },
      { apiGroups: ['networking.k8s.io'], resources: ['ingresses/status'], verbs: ['update'] },
      { apiGroups: ['apps'], resources: ['daemonsets', 'deployments', 'replicasets'], verbs: READ },
      { apiGroups: ['apiextensions.k8s.io'], resources: ['customresourcedefinitions'], verbs: READ },
    ],
    objects: {
      ingressClass: {
        apiVersion: 'networking.k8s.io/v1',
        kind: 'IngressClass',
        metadata: { name },
        spec: { controller: `haproxy.org/ingress-controller/${name}` },
      },
    },
  }),
});
