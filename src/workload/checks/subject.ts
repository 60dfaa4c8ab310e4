import type { Path } from '../../kube/json';
import type { KubeObject, Labels, PodSpec } from '../../kube/types';
import type { Context } from '../context';
import type { Needs } from '../load';
import type { Resources } from '../schema';

/** What an add-on says about one of its workloads, so that a problem can name the prop behind it. */
export interface WorkloadNotes {
  resources?: Resources;
  resourcesPath: Path;
  needs?: Needs;
  /** The prop behind each container port, by the port's name. */
  portPaths?: Record<string, Path>;
  /** The most replicas that an autoscaler may ask for. */
  scalesUpTo?: { replicas: number; path: Path };
  /** Whether it takes traffic on its host ports, if it has any. */
  serves?: boolean;
  /** Whether its storage allows only one pod, so that a second is no remedy. */
  singleWriter?: boolean;
  /** Whether the control plane's own pods must come before it. */
  yieldsToControlPlane?: boolean;
}

/** A finished workload, as the checks see it. */
export interface Subject extends WorkloadNotes {
  object: KubeObject;
  pod: PodSpec;
  podLabels: Labels;
}

export type Check = (subject: Subject, context: Context) => void;
