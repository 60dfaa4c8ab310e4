const CLUSTER_SCOPED = [
  /^Cluster[A-Z]/,
  /^(?:Ingress|Gateway|Storage|Priority|Runtime|Device|Volume\w+)Class$/,
  /^(?:Mutating|Validating)(?:WebhookConfiguration|AdmissionPolicy(?:Binding)?)$/,
  /^(?:Namespace|Node|PersistentVolume|CustomResourceDefinition|APIService|CSIDriver|FlowSchema|PriorityLevelConfiguration)$/,
];

/** An unknown kind counts as namespaced, since the API server drops a namespace that a kind cannot have. */
export const isClusterScoped = (kind: string): boolean => CLUSTER_SCOPED.some((it) => it.test(kind));
