export * from '../kube/predicates';
