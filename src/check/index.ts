export { checkManifests } from '../config/check';
export type { CheckOptions, CheckReport, Finding, NodeGroup, Verdict, WorkloadReport } from './report';
