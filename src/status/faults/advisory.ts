import { addonOf } from '../../addons';
import { advisoryOfImage, DEFAULT_IMAGES, type Program } from '../../addons/images';
import { textAt } from '../running';
import type { WorkloadRule } from './fault';

export const criticalAdvisory: WorkloadRule = ({ object }) => {
  const addon = addonOf(object);
  const program = (Object.keys(DEFAULT_IMAGES) as Program[]).find((it) => DEFAULT_IMAGES[it] === addon?.defaultImage);
  const image = textAt(object, 'spec', 'template', 'spec', 'containers', 0, 'image');
  const advisory = program && image && advisoryOfImage(program, image);
  if (!advisory) return [];
  const remedy = `Raise ${addon?.key}.version or ${addon?.key}.image, or remove them to take the default.`;
  return [{ rule: 'critical-advisory', severity: 'warning', object, message: `Its ${advisory}`, remedy }];
};
