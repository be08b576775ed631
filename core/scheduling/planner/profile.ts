import type { V1NodeSelectorRequirement } from '@kubernetes/client-node';
import { COMPUTE_CLASS, isReservedKey, MACHINE_FAMILY, PREEMPTIBLE, SPOT } from '../../autopilot/placement.ts';
import { isAmong, PROVISIONING_KEYS } from '../../autopilot/selectors.ts';
import {
  ACCELERATOR,
  ACCELERATOR_COUNT,
  GPU,
  GPU_CLIENTS,
  GPU_DRIVER,
  GPU_PARTITION,
  GPU_SHARING,
  TPU,
  TPU_ACCELERATOR,
  TPU_TOPOLOGY,
} from '../../gke/accelerators.ts';
import { findMachineType } from '../../gke/catalog/machine-types.ts';
import { SANDBOX_KEY } from '../../gke/sandbox.ts';
import { tolerates, type Labels } from '../../gke/selectors.ts';
import type { GpuWish, TpuWish } from '../../gke/shapes.ts';
import type { SimPod } from '../index.ts';

export const INSTANCE_TYPE = 'node.kubernetes.io/instance-type';

/** Nothing on a laptop stands behind these, so a pool gets the label for the asking. */
const GRANTED_KEYS = [
  'cloud.google.com/gke-placement-group',
  'cloud.google.com/gke-ephemeral-storage-local-ssd',
  ...PROVISIONING_KEYS,
];

/** Its `type` is empty when the pod selects none. */
export interface AcceleratorWish extends GpuWish, TpuWish {
  resource: typeof GPU | typeof TPU;
}

/** What sets one auto-provisioned pool apart from another, besides its machine type. */
export interface Profile {
  computeClass: string | undefined;
  spot: boolean;
  /** These three are absent otherwise, since a pool is found again by a digest of its profile. */
  sandbox?: true;
  preemptible?: true;
  accelerator?: AcceleratorWish;
  labels: Labels;
  /** Workload separation: each is a label and a taint. */
  separation: Labels;
}

/** Each is one way to satisfy the pod: its node selector with one term of its node affinity. */
export function alternatives(pod: SimPod): V1NodeSelectorRequirement[][] {
  const selected = Object.entries(pod.nodeSelector).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  return (pod.nodeAffinity ?? [{}]).map((term) => [...selected, ...(term.matchExpressions ?? [])]);
}

export function valuesFor(rules: V1NodeSelectorRequirement[], key: string): string[] {
  return rules.find((rule) => rule.key === key && rule.operator === 'In')?.values ?? [];
}

function toleratesByName(pod: SimPod, key: string, value: string): boolean {
  return pod.tolerations.some((one) => one.key === key && tolerates(one, { key, value, effect: 'NoSchedule' }));
}

function separationOf(pod: SimPod, rules: V1NodeSelectorRequirement[]): Labels {
  const pairs = rules.flatMap(({ key, operator, values = [] }) => {
    if (isReservedKey(key) || key === SANDBOX_KEY || !['In', 'Exists'].includes(operator)) return [];
    const offered =
      operator === 'In' ? values : pod.tolerations.filter((one) => one.key === key).map((one) => one.value ?? '');
    const value = offered.find((candidate) => toleratesByName(pod, key, candidate));
    return value === undefined ? [] : [[key, value] as const];
  });
  return Object.fromEntries(pairs);
}

/** One wish for each type that the pod allows, and none for a pod that needs no accelerator. */
function acceleratorWishes(pod: SimPod, rules: V1NodeSelectorRequirement[]): AcceleratorWish[] {
  const first = (key: string): string | undefined => valuesFor(rules, key)[0];
  const number = (key: string): number | undefined => Number(first(key)) || undefined;
  const tpu = pod.requests[TPU] || first(TPU_ACCELERATOR);
  if (!tpu && !pod.requests[GPU] && !first(ACCELERATOR)) return [];
  const types = valuesFor(rules, tpu ? TPU_ACCELERATOR : ACCELERATOR);
  const [sharing, clients] = [first(GPU_SHARING), number(GPU_CLIENTS)];
  return (types.length > 0 ? types : ['']).map((type) => ({
    type,
    resource: tpu ? TPU : GPU,
    // A pod takes all of its node's chips.
    count: number(ACCELERATOR_COUNT) ?? (pod.requests[TPU] || undefined),
    topology: first(TPU_TOPOLOGY),
    driver: first(GPU_DRIVER),
    partition: first(GPU_PARTITION),
    sharing: sharing ?? (clients ? 'time-sharing' : undefined),
    clients,
  }));
}

/** A pod that tolerates spare capacity by name gets it where it can, as that is cheaper. */
function capacityChoices(pod: SimPod): Pick<Profile, 'spot' | 'preemptible'>[] {
  return [
    ...(toleratesByName(pod, SPOT, 'true') ? [{ spot: true }] : []),
    ...(toleratesByName(pod, PREEMPTIBLE, 'true') ? [{ spot: false, preemptible: true as const }] : []),
    { spot: false },
  ];
}

/** The kinds of pool worth trying for a pod, best first. The simulation decides whether one really fits. */
export function profilesFor(pod: SimPod): Profile[] {
  return alternatives(pod).flatMap((rules) => {
    const granted = rules.flatMap(({ key }) => {
      const [value] = isAmong(key, GRANTED_KEYS) ? valuesFor(rules, key) : [];
      return value === undefined ? [] : [[key, value] as const];
    });
    const sandbox = valuesFor(rules, SANDBOX_KEY).includes('gvisor') && { sandbox: true as const };
    const shared = { labels: Object.fromEntries(granted), separation: separationOf(pod, rules), ...sandbox };
    const classes = valuesFor(rules, COMPUTE_CLASS);
    const wishes = acceleratorWishes(pod, rules).map((accelerator) => ({ accelerator }));
    return (classes.length > 0 ? classes : [undefined]).flatMap((computeClass) =>
      capacityChoices(pod).flatMap((capacity) =>
        (wishes.length > 0 ? wishes : [{}]).map((wish) => ({ ...shared, computeClass, ...capacity, ...wish })),
      ),
    );
  });
}

export interface NamedMachines {
  /** Named by themselves, or through a machine type. */
  families: string[];
  types: string[];
}

export function namedMachines(pod: SimPod): NamedMachines {
  const named = (key: string): string[] => alternatives(pod).flatMap((rules) => valuesFor(rules, key));
  const types = named(INSTANCE_TYPE);
  return {
    types,
    families: [...named(MACHINE_FAMILY), ...types.flatMap((type) => findMachineType(type)?.family ?? [])],
  };
}
