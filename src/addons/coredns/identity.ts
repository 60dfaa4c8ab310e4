import { type BundledDns, plainAdviceOf } from '../../distributions/table';
import { distributionOf } from '../../placement/cluster';
import { clusterWideName, type Context } from '../../workload/context';
import type { CoreDnsSettings } from './schema';

export interface Identity extends BundledDns {
  /** Whether this is the DNS that kubelets point at, as opposed to a second one beside it. */
  isClusterDns: boolean;
}

export function locate({ name, namespace, cluster }: CoreDnsSettings): { name: string; namespace: string } {
  const { dns } = distributionOf(cluster);
  return { name: name ?? dns.name, namespace: namespace ?? dns.namespace };
}

/** The distribution's names and selector, so that an apply updates its CoreDNS in place; or names that cannot clash. */
export function identityOf(context: Context<CoreDnsSettings>): Identity {
  const { name, namespace, props } = context;
  const { dns } = distributionOf(props.cluster);
  const isClusterDns = name === dns.name;
  const usual = isClusterDns
    ? dns
    : { selector: { 'k8s-app': name }, serviceName: name, serviceAccountName: name, disruptionBudgetName: name };
  const isInPlace = isClusterDns && namespace === dns.namespace;
  return {
    name,
    namespace,
    isClusterDns,
    selector: props.selector ?? usual.selector,
    serviceName: props.service.name ?? usual.serviceName,
    serviceAccountName: props.serviceAccount.name ?? usual.serviceAccountName,
    clusterRoleName: props.clusterRoleName ?? (isInPlace ? dns.clusterRoleName : clusterWideName(context, name)),
    disruptionBudgetName: usual.disruptionBudgetName,
  };
}

export function checkTakeover({ props, diagnostics }: Context<CoreDnsSettings>, identity: Identity): void {
  const { name, namespace, isClusterDns } = identity;
  const { dns } = distributionOf(props.cluster);
  if (!isClusterDns && name === dns.serviceName && namespace === dns.namespace && !props.selector) {
    diagnostics.warn(
      'overwrites-cluster-dns',
      ['name'],
      `${name} is also the cluster's own DNS Service and its pods' label, so this overwrites that Service. ` +
        'Omit name to take DNS over, or choose another for a second one.',
    );
  }
  if (!isClusterDns || !props.cluster.distribution) return;
  const distribution = distributionOf(props.cluster);
  const { title, takeover } = distribution;
  const takeoverAdvice = plainAdviceOf(distribution);
  if (takeover === 'impossible') {
    diagnostics.error(
      'takeover-impossible',
      ['name'],
      `the DNS of ${title} cannot be taken over. ${takeoverAdvice} Or set another name, to run a second CoreDNS beside it.`,
    );
  } else if (!props.bundledDnsDisabled) {
    const risk =
      takeover === 'reverted' ? 'cannot be told to leave its DNS alone' : 'may put its own CoreDNS back over this one';
    diagnostics.warn(
      'bundled-dns',
      ['bundledDnsDisabled'],
      `${title} ${risk}. ${takeoverAdvice} Then set this to true to hide this warning.`,
    );
  }
}
