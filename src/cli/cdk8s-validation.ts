import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { optionsSchema } from '../check/options';
import { checkObjects } from '../check/check';
import type { CheckOptions, CheckReport } from '../check/report';
import { attempt, formatProblem, InputError, mapTogether, orThrow } from '../kube/problems';
import { type Manifest, readManifests } from '../manifests/objects';
import { requiredProp } from '../schema/documented';
import { parse } from '../schema/validate';
import { decode, fileProblem } from './sources';

export interface Cdk8sValidationProps extends CheckOptions {
  /** The path of a snapshot: any `kubectl get -o json` or YAML output that includes the nodes. */
  readonly cluster: string;
}

/** The part of cdk8s-cli's `ValidationContext` that is used. */
export interface Cdk8sValidationContext {
  readonly manifests: readonly string[];
  readonly report: {
    addViolation(violation: {
      ruleName: string;
      recommendation: string;
      fix: string;
      violatingResources: { resourceName: string; manifestPath: string; locations: string[] }[];
    }): void;
    submit(status: 'success' | 'failure', metadata?: Record<string, string>): void;
  };
}

const propsSchema = z.extend(optionsSchema, {
  cluster: requiredProp(z.string(), 'Give the path of a snapshot of the cluster.'),
});

function read(file: string): Manifest[] {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new InputError([fileProblem(file, error)]);
  }
  return readManifests([orThrow(decode(bytes, file))]);
}

/** A plugin for the `validations` of `cdk8s.yaml`, with which `cdk8s synth` fails where `kube-addons check` would. */
export class Cdk8sValidation {
  constructor(private readonly props: Cdk8sValidationProps) {}

  private check(files: readonly string[]): CheckReport {
    const { cluster, ...options } = parse(propsSchema, this.props);
    const [live = [], ...wanted] = mapTogether([cluster, ...files], read);
    return checkObjects(wanted.flat(), { manifests: live }, options);
  }

  async validate({ manifests, report }: Cdk8sValidationContext): Promise<void> {
    // What is thrown, cdk8s prints with a stack trace.
    const { value, problems = [] } = attempt(() => this.check(manifests));
    for (const problem of problems) {
      const fix = "Correct that file, or the plugin's properties in cdk8s.yaml.";
      report.addViolation({
        ruleName: problem.id ?? '',
        recommendation: formatProblem(problem),
        fix,
        violatingResources: [],
      });
    }
    for (const { rule, severity, object, message, remedy, file = '', line } of value?.findings ?? []) {
      // cdk8s finds the construct's path by the object's name.
      const resourceName = object.replace(/^\S+ (?:[^/]*\/)?/, '');
      const violatingResources = [{ resourceName, manifestPath: file, locations: [`${object}, line ${line}`] }];
      report.addViolation({
        ruleName: `${rule} (${severity})`,
        recommendation: message,
        fix: remedy,
        violatingResources,
      });
    }
    const notes = (value?.notes ?? []).map((note, index) => [`Note ${index + 1}`, note]);
    report.submit(value?.passed ? 'success' : 'failure', Object.fromEntries(notes));
  }
}
