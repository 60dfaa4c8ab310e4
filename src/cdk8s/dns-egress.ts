import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { refuse } from '../kube/problems';
import type { LabelSelector, Labels } from '../kube/types';
import type { PodSelection } from './props';

interface Dns {
  name: string;
  namespace: string;
  selector: Labels;
}

/** How cdk8s-plus's own policies read a selector. It has no public way. */
interface PlusSelector {
  _toKube(): LabelSelector;
  isEmpty(): boolean;
}

interface PlusSelection {
  labelSelector: PlusSelector;
  namespaces?: { names?: string[]; labelSelector?: PlusSelector };
}

/** Adds egress policies under the pods' own construct, so that they are in its chart and go when it goes. */
export function allowDnsEgress(pods: PodSelection, dns: Dns): ApiObject[] {
  if (!Construct.isConstruct(pods) || typeof pods.toPodSelectorConfig !== 'function') {
    refuse('allowLookupsFrom takes a cdk8s-plus workload, or Pods.select(...) for any other pods.');
  }
  const { labelSelector, namespaces } = pods.toPodSelectorConfig() as PlusSelection;
  if (namespaces && (!namespaces.names?.length || namespaces.labelSelector?.isEmpty() === false)) {
    refuse('needs a policy in each of its namespaces, so select them by name alone.', { file: pods.node.path });
  }
  const peer = {
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': dns.namespace } },
    podSelector: { matchLabels: dns.selector },
  };
  const egress = [{ to: [peer], ports: ['UDP', 'TCP'].map((protocol) => ({ protocol, port: 53 })) }];

  return (namespaces?.names ?? [undefined]).map((namespace) => {
    const id = ['lookups', namespace, dns.namespace, dns.name].filter(Boolean).join('-');
    return (
      (pods.node.tryFindChild(id) as ApiObject | undefined) ??
      new ApiObject(pods, id, {
        apiVersion: 'networking.k8s.io/v1',
        kind: 'NetworkPolicy',
        metadata: { namespace },
        spec: { podSelector: labelSelector._toKube(), policyTypes: ['Egress'], egress },
      })
    );
  });
}
