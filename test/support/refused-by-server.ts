const affinity = (term: object) => ({
  placement: {
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'a', ...term }] } },
  },
});
const mount = (fields: object) => ({
  volumes: [{ name: 'v', emptyDir: {} }],
  volumeMounts: [{ name: 'v', mountPath: '/v', ...fields }],
});
const volume = (source: object) => ({ volumes: [{ name: 'v', ...source }] });
const variable = (fields: object) => ({ env: [{ name: 'A', ...fields }] });
const matchFields = [{ key: 'metadata.name', operator: 'In', values: ['a', 'b'] }];

/** Props of CoreDNS whose objects the API server refuses, our message, and the newest version that does, if any. */
export const REFUSED: [props: object, message: RegExp, until?: string][] = [
  [
    variable({ value: 'x', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }),
    /^env: .*both value and valueFrom/,
  ],
  [variable({ valueFrom: {} }), /^env: .*empty valueFrom/],
  [variable({ valueFrom: { fieldRef: { fieldPath: 'spec.name' } } }), /^env: .*not a field that a variable can take/],
  [variable({ valueFrom: { secretKeyRef: { name: 'a' } } }), /^env: .*secretKeyRef\.key: is required/],
  [volume({ emptyDir: {}, hostPath: { path: '/x' } }), /^volumes: .*emptyDir and hostPath\. Keep one/],
  [volume({ secret: { secretName: 'a', defaultMode: 644 } }), /^volumes: .*defaultMode: 644 is out of range/],
  [volume({ configMap: { name: 'a', item: [] } }), /^volumes: .*Did you mean items\?/],
  [volume({ hostPath: { path: '/x', type: 'Dir' } }), /^volumes: .*hostPath\.type/],
  [volume({ image: { reference: 'a' } }), /^volumes: .*needs Kubernetes 1\.31/, '1.30'],
  [mount({ subPath: '../a' }), /^volumeMounts: .*not a path inside the volume/],
  [mount({ subPath: 'a', subPathExpr: 'b' }), /^volumeMounts: .*both subPath and subPathExpr/],
  [mount({ mountPropagation: 'Bidirectional' }), /^volumeMounts: .*only a privileged container/],
  [mount({ readOnly: true, recursiveReadOnly: 'Enabled' }), /^volumeMounts: .*needs Kubernetes 1\.30/, '1.29'],
  [affinity({ labelSelector: {}, mismatchLabelKeys: ['team'] }), /^placement\.affinity: .*Kubernetes 1\.29/, '1.28'],
  [
    {
      placement: {
        affinity: {
          nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchFields }] } },
        },
      },
    },
    /^placement\.affinity: matchFields takes only/,
  ],
  [{ service: { name: '1dns' } }, /^service\.name: /],
  [{ service: { type: 'LoadBalancer' } }, /both TCP and UDP needs Kubernetes 1\.24/, '1.23'],
  [{ service: { externalIPs: ['127.0.0.1'] } }, /local to each node/],
];
