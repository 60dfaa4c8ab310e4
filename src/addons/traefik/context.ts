import type { Context } from '../../workload/context';
import type { TraefikSettings } from './schema';

export type TraefikContext = Context<TraefikSettings>;

export const serviceNameOf = ({ name, props }: TraefikContext): string => props.service.name ?? name;

export const ingressClassNameOf = ({ name, props }: TraefikContext): string => props.ingressClass.name ?? name;
