// What GKE's autoscaler says is wrong with a class, in its words.
import { GPU_MODELS, gpuModelOf } from '../catalog/gpus.ts';
import { findMachineType } from '../catalog/machine-types.ts';
import { chipsIn } from '../catalog/tpus.ts';
import type { Cluster, NodePool } from '../model.ts';
import { nameOf } from '../objects.ts';
import { nodeLabelProblems, taintProblems } from '../rules/labels.ts';
import { MACHINE_FAMILIES } from '../stockouts.ts';
import { bestRule, shapesOf, taintsOf } from './rules.ts';
import {
  classNameOf,
  COMPUTE_CLASS,
  createsPools,
  DEFAULT_CLASS,
  scalesUpAnyway,
  type ComputeClass,
  type NodeMarks,
  type Priority,
} from './spec.ts';

/** A condition that is true. */
export interface Fault {
  type: 'CrdMisconfigured' | 'NodepoolMisconfigured' | 'RuleMisconfigured';
  reason: string;
  message: string;
}

/** One of a slice's hosts has at most so many chips. */
const MOST_CHIPS = 8;

function ruleFault(reason: string, message: string): Fault {
  return { type: 'RuleMisconfigured', reason, message };
}

function whyNoGpuMachine({ gpu = {}, machineType, machineFamily }: Priority): string {
  const { type = '', count = 1 } = gpu;
  if (!GPU_MODELS.includes(gpuModelOf(type))) return `GPU type ${type} is not supported.`;
  const unsupported = `GPU type ${type} with count ${count} is not supported`;
  if (shapesOf({ gpu }).length === 0) return `${unsupported}.`;
  if (machineType) return `${unsupported} with machine type ${machineType}.`;
  return machineFamily && shapesOf({ gpu, machineFamily }).length === 0
    ? `${unsupported} with machine family ${machineFamily}.`
    : '';
}

function whyNoMachine(priority: Priority): string {
  const { machineType, machineFamily = 'e2', minCores = 0, minMemoryGb = 0, storage = {}, gpu, tpu } = priority;
  const machine = machineType ? `machine type ${machineType}` : `machine family ${machineFamily}`;
  const helps = (change: Priority): boolean => shapesOf({ ...priority, ...change }).length > 0;
  if (helps({ storage: { ...storage, bootDiskType: undefined } }))
    return `Disk type ${storage.bootDiskType} is not supported with ${machine}.`;
  if (helps({ storage: undefined }))
    return `Local SSD count ${storage.localSSDCount} is not supported with ${machine}.`;
  if (tpu) return `TPU type ${tpu.type} with count ${tpu.count} and topology ${tpu.topology} is not supported.`;
  return (
    (gpu && whyNoGpuMachine(priority)) ||
    `Machine type in the given machine family with at least ${minCores} cpu and ${minMemoryGb} memory doesn't exist.`
  );
}

/** A slice of several hosts is sound on GKE, although Drydock does not make one. */
export function spansHosts({ tpu: { topology = '', count = MOST_CHIPS } = {} }: Priority): boolean {
  return chipsIn(topology) > count;
}

/** Labels or taints that no node could have. */
export function markFault(marks: NodeMarks = {}): Fault | undefined {
  const [problem] = [...nodeLabelProblems('nodeLabels', marks.nodeLabels), ...taintProblems('taints', taintsOf(marks))];
  return problem && ruleFault('InvalidNodeConfig', problem.description ?? problem.message);
}

/** Why no pool could be made for the priority, in any cluster. */
export function priorityFault(priority: Priority): Fault | undefined {
  const { nodepools, machineFamily, machineType } = priority;
  if (nodepools || spansHosts(priority)) return undefined;
  if (machineFamily !== undefined && !MACHINE_FAMILIES.includes(machineFamily))
    return ruleFault('MachineFamilyNotFound', `Machine family ${machineFamily} is not a known family.`);
  if (machineType !== undefined && !findMachineType(machineType))
    return ruleFault('MachineTypeNotFound', `Machine type ${machineType} is not a known type.`);
  return shapesOf(priority).length > 0
    ? markFault(priority)
    : ruleFault('NoSuitableMachineExists', whyNoMachine(priority));
}

/** Those that need no cluster to find. */
export function specFaults({ spec = {} }: ComputeClass): Fault[] {
  return [...(spec.priorities ?? []).map(priorityFault), markFault(spec.nodePoolConfig)].filter((fault) => !!fault);
}

function poolFault(cluster: Cluster, computeClass: ComputeClass, pool: NodePool): Fault | undefined {
  const fault = (reason: string, message: string): Fault => ({ type: 'NodepoolMisconfigured', reason, message });
  const name = nameOf(computeClass);
  if (classNameOf(cluster, pool) !== name)
    return fault('CrdLabelNotMatching', `Crd label doesn't match Crd name for the nodepool ${pool.name}.`);
  // Such a pool is the autoscaler's own, and goes once it is empty.
  if (pool.autoscaling?.autoprovisioned) return undefined;
  const taint = pool.config?.taints?.find(({ key }) => key === COMPUTE_CLASS);
  if (!taint && name !== DEFAULT_CLASS)
    return fault('TaintMissing', `Crd taint is missing for the nodepool ${pool.name}.`);
  if (taint && taint.value !== name)
    return fault('TaintValueNotMatching', `Crd taint value doesn't match Crd name for the nodepool ${pool.name}.`);
  if (name === DEFAULT_CLASS || scalesUpAnyway(computeClass) || bestRule(pool, undefined, computeClass))
    return undefined;
  const message = `Nodepool ${pool.name} doesn't match any priority rule and Crd is configured to not scale up in that case`;
  return fault('NodepoolWillNeverScaleUp', message);
}

export function classFaults(cluster: Cluster, pools: NodePool[], computeClass: ComputeClass): Fault[] {
  const fault = (reason: string, message: string): Fault => ({ type: 'CrdMisconfigured', reason, message });
  const named = (computeClass.spec?.priorities ?? []).flatMap(({ nodepools = [] }) => nodepools);
  const scaled = pools.filter((pool) => pool.autoscaling?.enabled);
  const members = scaled.filter((pool) => classNameOf(cluster, pool) === nameOf(computeClass));
  const missing = named
    .filter((name) => scaled.every((pool) => pool.name !== name))
    .map((name) => `Nodepool ${name} specified by name has autoscaling disabled or doesn't exist in the cluster.`);
  const idle = 'Crd with NAP disabled should have at least one matching nodepool with autoscaling enabled.';
  return [
    ...missing.map((message) => fault('NodePoolNotExist', message)),
    ...(members.length > 0 || createsPools(cluster, computeClass)
      ? []
      : [fault('NapDisabledAndNoMatchingNodegroups', idle)]),
    ...specFaults(computeClass),
    ...scaled
      .filter((pool) => members.includes(pool) || named.includes(pool.name ?? ''))
      .flatMap((pool) => poolFault(cluster, computeClass, pool) ?? []),
  ];
}
