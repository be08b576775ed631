// Which machines a priority allows, and which pools meet it.
import { acceleratorsOf, GPU_CLIENTS, GPU_DRIVER, GPU_PARTITION, GPU_SHARING, TPU_TOPOLOGY } from '../accelerators.ts';
import { bootDiskTypes } from '../catalog/disks.ts';
import { localSsdCounts } from '../catalog/local-ssds.ts';
import { findMachineType, MACHINE_TYPES, machineTypeOf, type MachineType } from '../catalog/machine-types.ts';
import type { NodeConfig, NodePool } from '../model.ts';
import { TAINT_EFFECTS } from '../node-identity.ts';
import { GIB } from '../quantity.ts';
import { gpuShapes, tpuShapes, type GpuWish, type Shape } from '../shapes.ts';
import { rankedRules, type ComputeClass, type NodeMarks, type Priority, type Rule } from './spec.ts';

/** A later family is used only when a pod's size, or a stockout, rules out the earlier ones. */
const POD_FAMILIES = new Map([
  ['general-purpose', ['e2', 'n2', 'n2d']],
  ['general-purpose-arm', ['c4a', 'n4a']],
]);
const DEFAULT_FAMILY = 'e2';

function gpuWish({ gpu = {} }: Priority): GpuWish {
  const { sharingStrategy, maxSharedClientsPerGPU: clients, gpuPartitionSize: partition } = gpu.gpuSharing ?? {};
  const sharing = sharingStrategy?.toLowerCase().replace('_', '-');
  return { type: gpu.type ?? '', count: gpu.count, driver: gpu.driverVersion, sharing, clients, partition };
}

function familiesOf({ machineFamily, podFamily }: Priority): string[] | undefined {
  if (machineFamily !== undefined) return [machineFamily];
  return podFamily === undefined ? undefined : (POD_FAMILIES.get(podFamily) ?? []);
}

function allowsMachine(priority: Priority, machine: MachineType): boolean {
  const { machineType = machine.name, minCores = 0, minMemoryGb = 0 } = priority;
  return (
    machine.name === machineType &&
    (familiesOf(priority)?.includes(machine.family) ?? true) &&
    machine.vcpus >= minCores &&
    machine.memoryBytes >= minMemoryGb * GIB
  );
}

function takesStorage({ storage = {} }: Priority, machine: MachineType): boolean {
  const { bootDiskType, localSSDCount } = storage;
  return (
    (!bootDiskType || bootDiskTypes(machine.family).some((type) => type === bootDiskType)) &&
    (!localSSDCount || (localSsdCounts(machine)?.includes(localSSDCount) ?? true))
  );
}

/** What auto-creation may make for the priority, in groups of equal standing, the most wanted first. */
export function shapesOf(priority: Priority): Shape[][] {
  const { nodepools, machineType, gpu, tpu } = priority;
  if (nodepools) return [];
  const offered = machineType === undefined ? MACHINE_TYPES : [findMachineType(machineType) ?? []].flat();
  const machines = offered.filter((machine) => allowsMachine(priority, machine) && takesStorage(priority, machine));
  if (gpu?.type) return gpuShapes(gpuWish(priority), machines);
  if (tpu?.type) return tpuShapes({ ...tpu, type: tpu.type }, machines);
  const families = familiesOf(priority) ?? [machineType === undefined ? DEFAULT_FAMILY : machines[0]?.family];
  return families
    .map((family) => machines.filter((machine) => machine.family === family).map((machine) => ({ machine })))
    .filter((shapes) => shapes.length > 0);
}

export function taintsOf({ taints = [] }: NodeMarks): NonNullable<NodeConfig['taints']> {
  const effects = Object.keys(TAINT_EFFECTS) as (keyof typeof TAINT_EFFECTS)[];
  return taints.map(({ key, value, effect }) => ({
    key,
    value,
    effect: effects.find((each) => TAINT_EFFECTS[each] === effect),
  }));
}

/** True where nothing is asked. */
function gives(actual: unknown, asked: string | number | boolean | undefined): boolean {
  return asked === undefined || String(actual) === String(asked);
}

function hasMarks({ config = {} }: NodePool, marks: NodeMarks): boolean {
  const hasTaint = ({ key, value = '', effect }: NonNullable<NodeConfig['taints']>[number]): boolean =>
    (config.taints ?? []).some((own) => own.key === key && (own.value ?? '') === value && own.effect === effect);
  return (
    Object.entries(marks.nodeLabels ?? {}).every(([key, value]) => config.labels?.[key] === value) &&
    taintsOf(marks).every(hasTaint)
  );
}

function hasAccelerators(pool: NodePool, priority: Priority): boolean {
  const { type, count, labels = {} } = acceleratorsOf(pool) ?? {};
  const { tpu = {} } = priority;
  const gpu = gpuWish(priority);
  return (
    gives(type, gpu.type || tpu.type) &&
    gives(count, gpu.count ?? tpu.count) &&
    gives(labels[TPU_TOPOLOGY], tpu.topology) &&
    gives(labels[GPU_DRIVER], gpu.driver) &&
    gives(labels[GPU_SHARING], gpu.sharing) &&
    gives(labels[GPU_CLIENTS], gpu.sharing && gpu.clients) &&
    gives(labels[GPU_PARTITION], gpu.partition)
  );
}

/** A field that the priority leaves out allows anything, `spot` too. Without `zone`, any of the pool's will do. */
function meets(pool: NodePool, zone: string | undefined, priority: Priority): boolean {
  const { config = {} } = pool;
  const { nodepools, storage = {}, location: { zones = [] } = {} } = priority;
  if (nodepools) return nodepools.includes(pool.name ?? '');
  return (
    (zones.length === 0 || (zone ? [zone] : (pool.locations ?? [])).some((each) => zones.includes(each))) &&
    allowsMachine(priority, machineTypeOf(config.machineType)) &&
    gives(Boolean(config.spot), priority.spot) &&
    gives(Boolean(config.flexStart), priority.flexStart?.enabled) &&
    gives(config.diskType, storage.bootDiskType) &&
    gives(config.diskSizeGb, storage.bootDiskSize) &&
    gives(config.ephemeralStorageLocalSsdConfig?.localSsdCount ?? 0, storage.localSSDCount) &&
    gives(pool.maxPodsConstraint?.maxPodsPerNode, priority.maxPodsPerNode) &&
    hasAccelerators(pool, priority) &&
    hasMarks(pool, priority)
  );
}

/** A pool that differs from the class's `nodePoolConfig` is never grown for it. */
export function hasClassConfig(pool: NodePool, { spec: { nodePoolConfig = {} } = {} }: ComputeClass): boolean {
  return (
    gives(pool.config?.serviceAccount, nodePoolConfig.serviceAccount) &&
    gives(pool.config?.imageType, nodePoolConfig.imageType?.toUpperCase()) &&
    hasMarks(pool, nodePoolConfig)
  );
}

/** The best rule that a pool of the class meets, with that rule's place among `rankedRules`. */
export function bestRule(
  pool: NodePool,
  zone: string | undefined,
  computeClass: ComputeClass,
): (Rule & { rank: number }) | undefined {
  if (!hasClassConfig(pool, computeClass)) return undefined;
  for (const [rank, rules] of rankedRules(computeClass).entries()) {
    const rule = rules.find(({ priority }) => meets(pool, zone, priority));
    if (rule) return { ...rule, rank };
  }
  return undefined;
}
