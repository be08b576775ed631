import { runningContainers } from '../../gke/objects.ts';
import { formatMillis } from '../../gke/quantity.ts';
import { computeClassOf, maximumOf } from '../compute-classes.ts';
import { formatAmount, requestOf, type Resource, RESOURCES, totalRequest } from '../requests.ts';
import { hasRequiredAntiAffinity, startUpContainers, workloadPlacement, type Workload } from '../workload.ts';
import type { Breach, PodRule } from './rule.ts';

const CONSTRAINT = 'autogke-pod-limit-constraints';

function runningTotal({ spec }: Workload, resource: Resource): number {
  return Math.max(totalRequest(runningContainers(spec), resource), requestOf(spec, resource));
}

function largestInit({ spec }: Workload, resource: Resource): number {
  return startUpContainers(spec).reduce((largest, container) => Math.max(largest, requestOf(container, resource)), 0);
}

function aboveMaximum(workload: Workload, list: string, requested: typeof runningTotal): Breach[] {
  const maximum = maximumOf(workloadPlacement(workload));
  return RESOURCES.filter((resource) => requested(workload, resource) > maximum[resource]).map((resource) => ({
    path: [list],
    values: { resource, name: workload.name, maximum: formatAmount(resource, maximum[resource]) },
  }));
}

export const LIMIT_RULES: PodRule[] = [
  {
    id: 'pod-maximum',
    constraint: CONSTRAINT,
    message:
      "Total {resource} requested by containers for workload '{name}' is higher than the Autopilot maximum of '{maximum}'.",
    reason:
      'Each compute class and kind of hardware has a largest Pod, counted after defaults and the ratio of memory to CPU.',
    fix: 'Request less, or select the `Balanced` or `Performance` compute class. For scratch space above 10Gi, mount a generic `ephemeral` volume in place of the `ephemeral-storage` request and limit.',
    wording: 'observed',
    check: (workload) => aboveMaximum(workload, 'containers', runningTotal),
  },
  {
    id: 'init-maximum',
    constraint: CONSTRAINT,
    message:
      "Max {resource} requested by init containers for workload '{name}' is higher than the Autopilot maximum of '{maximum}'.",
    reason: "An init container is held to the same maximum as the Pod's total.",
    fix: "Lower the init container's request. One without a request gets the sum of the app containers' requests.",
    wording: 'observed',
    check: (workload) => aboveMaximum(workload, 'initContainers', largestInit),
  },
  {
    id: 'anti-affinity-minimum',
    constraint: CONSTRAINT,
    message:
      "workload '{name}' cpu requests '{requested}' is lower than the Autopilot minimum required of '{minimum}' for using pod anti affinity.",
    reason: 'Required anti-affinity can cost a node for each Pod, so small Pods may not use it.',
    fix: 'Raise the CPU request to the minimum, and any lower limit with it. Or replace the required anti-affinity with `topologySpreadConstraints`.',
    wording: 'observed',
    check(workload) {
      if (workload.daemon || !hasRequiredAntiAffinity(workload.spec)) return [];
      const minimum = computeClassOf(workloadPlacement(workload))?.separated.minimum.cpu ?? 0;
      const requested = runningTotal(workload, 'cpu');
      if (requested >= minimum) return [];
      const values = { name: workload.name, requested: formatMillis(requested), minimum: formatMillis(minimum) };
      return [{ path: ['affinity', 'podAntiAffinity'], values }];
    },
  },
];
