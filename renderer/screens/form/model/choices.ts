import { REGIONS } from '../../../../core/gke/catalog/locations.ts';
import { findMachineType, findUnlistedType, MACHINE_TYPES } from '../../../../core/gke/catalog/machine-types.ts';
import { PRICE_REGION } from '../../../../core/gke/catalog/prices.ts';
import { isPricedLocally, machineMonthlyCost } from '../../../../core/gke/cost.ts';
import { sizeText } from '../../../../core/gke/wording.ts';
import { formatWholeMoney } from '../../../lib/format.ts';

export interface Choice {
  value: string;
  label: string;
}

export interface ChoiceGroup {
  group: string;
  items: Choice[];
}

export function choices(labels: Record<string, string>): Choice[] {
  return Object.entries(labels).map(([value, label]) => ({ value, label }));
}

export function plainChoices(values: readonly string[]): Choice[] {
  return [...new Set(values)].map((value) => ({ value, label: value }));
}

/** What people call the API's constants. */
export const NAMES: Record<string, string> = {
  RAPID: 'Rapid',
  REGULAR: 'Regular',
  STABLE: 'Stable',
  EXTENDED: 'Extended',
  UNSPECIFIED: 'No channel',
  COS_CONTAINERD: 'Container-Optimized OS',
  UBUNTU_CONTAINERD: 'Ubuntu',
  WINDOWS_LTSC_CONTAINERD: 'Windows LTSC',
  SURGE: 'Surge',
  BLUE_GREEN: 'Blue-green',
  SHORT_LIVED: 'Short-lived',
  NO_SCHEDULE: 'NoSchedule',
  PREFER_NO_SCHEDULE: 'PreferNoSchedule',
  NO_EXECUTE: 'NoExecute',
  zone: 'Per zone',
  total: 'In total',
  regular: 'Regular',
  spot: 'Spot',
  preemptible: 'Preemptible',
  full: 'Full',
  chosen: 'Per API',
};

export function namedChoices(values: readonly string[]): Choice[] {
  return [...new Set(values)].map((value) => ({ value, label: NAMES[value] ?? value }));
}

export const REGION_CHOICES: Choice[] = REGIONS.map(({ name, place }) => ({
  value: name,
  label: `${name} (${place})`,
}));

export const ZONE_CHOICES: ChoiceGroup[] = REGIONS.map(({ name, place, zones }) => ({
  group: `${name} (${place})`,
  items: plainChoices(zones),
}));

const FAMILIES: ChoiceGroup[] = [...Map.groupBy(MACHINE_TYPES, ({ family }) => family)].map(([family, types]) => ({
  group: `${family.toUpperCase()} family`,
  items: plainChoices(types.map(({ name }) => name)),
}));

/** No list holds the custom and local SSD types, so those among `typed` are added. */
export function machineChoices(typed: string[]): ChoiceGroup[] {
  const custom = typed.filter(findUnlistedType);
  return custom.length > 0 ? [{ group: 'Custom', items: plainChoices(custom) }, ...FAMILIES] : FAMILIES;
}

export function describeMachine(name: string, spot = false, location?: string): string | undefined {
  const machine = findMachineType(name);
  if (!machine) return undefined;
  const elsewhere = isPricedLocally(machine, location) ? '' : ` in ${PRICE_REGION}`;
  return [
    `${machine.vcpus} vCPU${machine.sharedCore ? ' (shared)' : ''}`,
    sizeText(machine.memoryBytes),
    ...(machine.arch === 'arm64' ? ['Arm'] : []),
    `${formatWholeMoney(machineMonthlyCost(machine, spot, location))} a month${elsewhere}`,
  ].join(' · ');
}
