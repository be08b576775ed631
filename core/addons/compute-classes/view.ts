import type { Fault } from '../../gke/compute-classes/health.ts';
import {
  INSTALLED_CLASSES,
  rankedRules,
  scalesUpAnyway,
  type ComputeClass,
  type Priority,
} from '../../gke/compute-classes/spec.ts';
import { nameOf } from '../../gke/objects.ts';
import type { ClassView } from '../../protocol/live.ts';

function summaryOf(priority: Priority): string {
  const { nodepools, machineType, machineFamily, podFamily, spot, minCores, minMemoryGb, location } = priority;
  if (nodepools) return `${nodepools.length > 1 ? 'Pools' : 'Pool'} ${nodepools.join(', ')}`;
  const { type, count = 1 } = priority.gpu ?? priority.tpu ?? {};
  const parts = [
    machineType ?? machineFamily?.toUpperCase() ?? podFamily,
    type && `${count} × ${type}`,
    spot !== undefined && (spot ? 'Spot' : 'on demand'),
    minCores && `${minCores} vCPUs or more`,
    minMemoryGb && `${minMemoryGb} GB or more`,
    location?.zones?.length && `in ${location.zones.join(' or ')}`,
  ];
  return parts.filter(Boolean).join(', ') || 'Any machine';
}

/** `met` has an entry for each running node: the index of the priority that it meets, if any. */
export function classView(computeClass: ComputeClass, faults: Fault[], met: (number | undefined)[]): ClassView {
  const count = (index: number | undefined): number => met.filter((each) => each === index).length;
  const rules = rankedRules(computeClass).flat();
  return {
    name: nameOf(computeClass),
    builtIn: INSTALLED_CLASSES.some((each) => nameOf(each) === nameOf(computeClass)),
    priorities: rules.map(({ index, priority }) => ({ index, summary: summaryOf(priority), nodes: count(index) })),
    otherNodes: count(undefined),
    scalesUpAnyway: scalesUpAnyway(computeClass),
    migrates: computeClass.spec?.activeMigration?.optimizeRulePriority === true,
    faults: faults.map(({ message }) => message),
  };
}
