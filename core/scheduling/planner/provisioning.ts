import { acceleratorsOf, GPU } from '../../gke/accelerators.ts';
import { bootDiskTypes } from '../../gke/catalog/disks.ts';
import { gpuModelOf } from '../../gke/catalog/gpus.ts';
import { zonesOf } from '../../gke/catalog/locations.ts';
import { findUnlistedType, MACHINE_TYPES, type MachineType } from '../../gke/catalog/machine-types.ts';
import { tpusOf } from '../../gke/catalog/tpus.ts';
import { lacksHardware } from '../../gke/catalog/zone-hardware.ts';
import { isAutopilot } from '../../gke/cluster-features.ts';
import { taintsOf } from '../../gke/compute-classes/rules.ts';
import { COMPUTE_CLASS, DEFAULT_CLASS, type ComputeClass, type Priority } from '../../gke/compute-classes/spec.ts';
import { DEFAULT_POOL_NAME, withNewPoolDefaults } from '../../gke/defaults/pool.ts';
import { canonicalJson, shortHash } from '../../gke/digest.ts';
import { compact } from '../../gke/json.ts';
import type { NodeConfig, NodePool } from '../../gke/model.ts';
import { regionOf } from '../../gke/names.ts';
import { nameOf } from '../../gke/objects.ts';
import { GIB } from '../../gke/quantity.ts';
import { withSandboxMarks } from '../../gke/sandbox.ts';
import { gpuShapes, tpuShapes, type Shape } from '../../gke/shapes.ts';
import type { AcceleratorWish, NamedMachines, Profile } from './profile.ts';
import type { Snapshot } from './types.ts';

const MAX_NODES = 1000;
const PREFIX = 'nap-';
/** A pool's name has at most 40 characters. */
const MACHINE_ROOM = 22;

interface ClassMachines {
  /** A later one is used only when a pod's size or selectors rule out the earlier ones. */
  families: string[];
  /** A pod may name any other family as well. */
  open?: boolean;
}

const GENERAL_PURPOSE: ClassMachines = { families: ['e2', 'n2', 'n2d'], open: true };
const MACHINES_BY_CLASS = new Map<string | undefined, ClassMachines>([
  [undefined, GENERAL_PURPOSE],
  ['autopilot', GENERAL_PURPOSE],
  ['autopilot-spot', GENERAL_PURPOSE],
  ['autopilot-arm', { families: ['c4a'] }],
  ['Balanced', { families: ['n2', 'n2d'] }],
  ['Scale-Out', { families: ['t2d', 't2a'] }],
  ['Performance', { families: ['c4', 'c3'], open: true }],
  ['Accelerator', { families: [] }],
]);

export function isBuiltIn({ computeClass }: Profile): boolean {
  return MACHINES_BY_CLASS.has(computeClass);
}

/** Autopilot bills pods, not nodes, and each node costs a container here: so its nodes are large. */
function isRoomy(machine: MachineType, autopilot: boolean): boolean {
  return autopilot ? machine.vcpus >= 8 && machine.memoryBytes > machine.vcpus * 3 * GIB : !machine.sharedCore;
}

/** Splits each group in two, the machines of a fitting size first. */
export function roomyFirst({ cluster }: Snapshot, groups: Shape[][]): Shape[][] {
  const fits = ({ machine, gpus }: Shape): boolean => gpus !== undefined || isRoomy(machine, isAutopilot(cluster));
  return groups.flatMap((shapes) => [true, false].map((roomy) => shapes.filter((shape) => fits(shape) === roomy)));
}

/** A pod that names no type gets one of those that the cluster has a limit for. */
function acceleratorShapes({ cluster }: Snapshot, wish: AcceleratorWish, machines: MachineType[]): Shape[][] {
  const limited = (cluster.autoscaling?.resourceLimits ?? []).map(({ resourceType = '' }) => resourceType);
  return (wish.type ? [wish.type] : limited).flatMap((type) =>
    (wish.resource === GPU ? gpuShapes : tpuShapes)({ ...wish, type }, machines),
  );
}

/** For a pod of no class, or of one of GKE's own. In groups of equal standing, the most wanted first. */
export function shapesFor(snapshot: Snapshot, profile: Profile, named: NamedMachines): Shape[][] {
  const { families = [], open = false } = MACHINES_BY_CLASS.get(profile.computeClass) ?? {};
  const machines = [...MACHINE_TYPES, ...named.types.flatMap((type) => findUnlistedType(type) ?? [])];
  if (profile.accelerator) return acceleratorShapes(snapshot, profile.accelerator, machines);
  const groups = (open ? [...new Set([...named.families, ...families])] : families).map((family) =>
    machines.flatMap((machine) => (machine.family === family && !machine.gpus && !tpusOf(machine) ? { machine } : [])),
  );
  return roomyFirst(snapshot, groups);
}

/** The zones to use, then those that only a pod's own choice, or a stockout, leads to. */
function zoneTiers({ cluster, key }: Snapshot, wanted: string[] = []): string[][] {
  const chosen = cluster.autoscaling?.autoprovisioningLocations ?? [];
  const usual = chosen.length > 0 ? chosen : (cluster.locations ?? []);
  const anywhere = isAutopilot(cluster) && chosen.length === 0;
  const others = anywhere ? zonesOf(regionOf(key.location)).filter((zone) => !usual.includes(zone)) : [];
  if (wanted.length > 0) return [[...usual, ...others].filter((zone) => wanted.includes(zone))];
  return [usual, ...others.map((zone) => [zone])];
}

/** A kind of pool, but for its machine and its zones. */
export interface Blueprint {
  profile: Profile;
  /** What a compute class adds. */
  ofClass?: { config: NodeConfig; maxPods?: number; zones?: string[] };
}

export function classBlueprint(profile: Profile, computeClass: ComputeClass, priority: Priority): Blueprint {
  const { nodePoolConfig: shared = {} } = computeClass.spec ?? {};
  const { storage = {}, spot = false, maxPodsPerNode: maxPods, location } = priority;
  const name = nameOf(computeClass);
  // All pods may use the default class's nodes.
  const own = name === DEFAULT_CLASS ? [] : [{ key: COMPUTE_CLASS, value: name, effect: 'NO_SCHEDULE' as const }];
  const config = compact<NodeConfig>({
    serviceAccount: shared.serviceAccount,
    imageType: shared.imageType,
    diskType: storage.bootDiskType,
    diskSizeGb: storage.bootDiskSize,
    ephemeralStorageLocalSsdConfig: storage.localSSDCount ? { localSsdCount: storage.localSSDCount } : undefined,
    flexStart: priority.flexStart?.enabled || undefined,
    labels: { ...shared.nodeLabels, ...priority.nodeLabels },
    taints: [...taintsOf(shared), ...taintsOf(priority), ...own],
  });
  const { labels, separation, sandbox } = profile;
  return {
    profile: { labels, separation, sandbox, computeClass: name, spot },
    ofClass: { config, maxPods, zones: location?.zones },
  };
}

/** Equal needs give an equal name, which is how an earlier pool is found again. */
function poolName(
  { cluster, clusterId }: Snapshot,
  { machine, gpus }: Shape,
  blueprint: Blueprint,
  zones: string[],
): string {
  const { profile, ofClass } = blueprint;
  const more = gpus || ofClass ? [gpus ?? {}, ofClass ?? {}] : [];
  // The shape says all that a pod's wish for accelerators led to.
  const needs = [clusterId, machine.name, { ...profile, accelerator: undefined }, zones, ...more];
  const suffix = shortHash(canonicalJson(needs));
  if (isAutopilot(cluster)) return `${PREFIX}${suffix}`;
  const type = machine.name.slice(0, MACHINE_ROOM).replace(/-$/, '');
  return `${PREFIX}${type}-${profile.spot ? 'spot-' : ''}${suffix}`;
}

/** What every auto-provisioned node takes from its cluster. Autopilot keeps that in its first pool. */
function inheritedConfig({ cluster, pools }: Snapshot, machine: MachineType): NodeConfig {
  const first = isAutopilot(cluster) ? pools.find(({ name }) => name === DEFAULT_POOL_NAME) : undefined;
  const source = { ...cluster.autoscaling?.autoprovisioningNodePoolDefaults, ...first?.config };
  const { oauthScopes, serviceAccount, diskSizeGb, imageType, shieldedInstanceConfig, bootDiskKmsKey } = source;
  const diskType = bootDiskTypes(machine.family).find((type) => type === source.diskType);
  return { oauthScopes, serviceAccount, diskSizeGb, diskType, imageType, shieldedInstanceConfig, bootDiskKmsKey };
}

function newPool(snapshot: Snapshot, shape: Shape, blueprint: Blueprint, locations: string[]): NodePool {
  const { management, upgradeSettings } = snapshot.cluster.autoscaling?.autoprovisioningNodePoolDefaults ?? {};
  const { profile, ofClass: { config = {}, maxPods } = {} } = blueprint;
  const { computeClass, separation } = profile;
  const taints: NonNullable<NodeConfig['taints']> = [
    ...(config.taints ?? []),
    ...Object.entries(separation).map(([key, value]) => ({ key, value, effect: 'NO_SCHEDULE' as const })),
  ];
  const pool = withNewPoolDefaults(snapshot.cluster, {
    name: poolName(snapshot, shape, blueprint, locations),
    locations,
    autoscaling: { enabled: true, autoprovisioned: true, maxNodeCount: MAX_NODES },
    management,
    upgradeSettings,
    maxPodsConstraint: maxPods ? { maxPodsPerNode: String(maxPods) } : undefined,
    config: {
      ...inheritedConfig(snapshot, shape.machine),
      ...config,
      machineType: shape.machine.name,
      accelerators: shape.gpus && [shape.gpus],
      spot: profile.spot || computeClass === 'autopilot-spot' || undefined,
      preemptible: profile.preemptible,
      labels: {
        ...profile.labels,
        ...separation,
        ...config.labels,
        ...(computeClass && { [COMPUTE_CLASS]: computeClass }),
      },
      // A node can have a taint only once.
      taints: [...Map.groupBy(taints, ({ key, effect }) => `${key}:${effect}`).values()].flatMap(
        ([first]) => first ?? [],
      ),
      ...(profile.sandbox && { sandboxConfig: { type: 'GVISOR' } }),
    },
  });
  return withSandboxMarks(pool);
}

export function runsHere({ hostArch }: Snapshot, { machine }: Shape): boolean {
  return machine.arch === 'amd64' || machine.arch === hostArch;
}

/** The pools that auto-provisioning could use for one group of shapes, in groups of equal standing. */
export function provisionedTiers(snapshot: Snapshot, blueprint: Blueprint, shapes: Shape[]): NodePool[][] {
  const poolFor = (shape: Shape, zones: string[]): NodePool | [] => {
    const hardware = [shape.machine.family, gpuModelOf(shape.gpus?.acceleratorType ?? '')];
    const offering = zones.filter((zone) => !hardware.some((each) => lacksHardware(zone, each)));
    if (offering.length === 0 || !runsHere(snapshot, shape)) return [];
    const pool = newPool(snapshot, shape, blueprint, offering);
    return snapshot.pools.find(({ name }) => name === pool.name) ?? pool;
  };
  return zoneTiers(snapshot, blueprint.ofClass?.zones).map((zones) => shapes.flatMap((shape) => poolFor(shape, zones)));
}

export function wasProvisioned(pool: NodePool): boolean {
  return pool.autoscaling?.autoprovisioned === true && pool.name?.startsWith(PREFIX) === true;
}

/** Outside a compute class, Standard provisions only the accelerators that it has a limit for. */
export function missingLimit({ cluster }: Snapshot, pool: NodePool): string | undefined {
  const type = isAutopilot(cluster) ? undefined : acceleratorsOf(pool)?.type;
  const limits = cluster.autoscaling?.resourceLimits ?? [];
  return limits.some(({ resourceType }) => resourceType === type) ? undefined : type;
}
