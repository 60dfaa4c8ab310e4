import { allContainers, isGuaranteed } from '../../kube/pod-spec';
import { goRuntimeEnv, qosOf } from '../resources';
import type { Check } from './subject';

export const checkGuarantees: Check = ({ pod, resources, resourcesPath }, { props, diagnostics }) => {
  if (qosOf(resources, props.placement) !== 'guaranteed') return;
  // Unequal sides in the prop itself have been reported already, with their numbers.
  if (diagnostics.errors.some(({ path }) => path.join() === resourcesPath.join())) return;
  for (const { name } of allContainers(pod).filter((container) => !isGuaranteed(container))) {
    diagnostics.error(
      'not-guaranteed',
      resourcesPath,
      `the container ${name} needs CPU and memory limits equal to its requests for the pod to be Guaranteed. ` +
        `Give it those, or set ${[...resourcesPath, 'qos'].join('.')}: burstable.`,
    );
  }
};

export const checkGoRuntime: Check = ({ pod, resourcesPath }, { diagnostics }) => {
  const [server] = pod.containers;
  for (const { name, value = '' } of goRuntimeEnv(server?.resources)) {
    const told = server?.env?.find((variable) => variable.name === name);
    const unit = value.replace(/^\d+/, '');
    const isTooHigh = told?.value?.replace(/^\d+/, '') === unit && parseInt(told.value) > parseInt(value) / 0.9;
    if (!told || isTooHigh) {
      diagnostics.warn(
        'go-runtime-limit',
        ['env'],
        `${name} does not follow the container's limit, so Go may be throttled or killed. ` +
          `Set limits through ${resourcesPath.join('.')}, which keeps them in step.`,
      );
    }
  }
};
