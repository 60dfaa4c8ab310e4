// For our own add-ons a remedy names the config key, and a finding points into the config file.
import { addonOf, settingFor } from '../addons';
import { type Path, valueAt } from '../kube/json';
import { formatPath, formatProblem } from '../kube/problems';
import type { Input, RenderedConfig } from './input/inventory';
import type { CheckReport, Finding } from './report';
import type { Violation } from './rules/rule';

export function inputsOfConfig(source: RenderedConfig): Input[] {
  return source.addons.flatMap(({ path, objects }) => objects.map((object) => ({ object, config: { path, source } })));
}

export function warningsOfConfig({ warnings }: RenderedConfig): CheckReport['configWarnings'] {
  return warnings.map(({ id = '', path, message, file, line }) => ({
    id,
    message: formatProblem({ path, message }),
    file,
    line,
  }));
}

export function remedyAndPlaceOf(violation: Violation): Pick<Finding, 'remedy' | 'file' | 'line'> {
  const { object, file, lineAt, config } = violation.subject;
  // A count that an autoscaler owns is not set through `replicas`.
  const applies = violation.setting?.[0] !== 'replicas' || valueAt(object, ['spec', 'replicas']) !== undefined;
  const setting = violation.setting && applies ? settingFor(object, violation.setting) : undefined;
  const addon = config ? formatPath(config.path) : addonOf(object)?.key;
  const remedy = setting ? `Set ${addon}.${setting.join(' ')}.` : violation.remedy;
  if (!config) return { remedy, ...(file !== undefined && { file, line: lineAt?.(violation.path) }) };

  // The setting is under its add-on, else among the shared ones. Else the add-on itself is the place.
  const { placeOf } = config.source;
  const isSet = (parent: Path, key: Path): boolean =>
    JSON.stringify(placeOf([...parent, ...key])) !== JSON.stringify(placeOf(parent));
  const key = setting?.[0].split('.') ?? [];
  const isShared = (key[0] === 'placement' || key[0] === 'cluster') && !isSet(config.path, key) && isSet([], key);
  return { remedy, ...placeOf(isShared ? key : [...config.path, ...key]) };
}
