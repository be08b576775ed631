import { acceleratorsOf, TPU } from './accelerators.ts';
import { bootDiskTypes, DEFAULT_DISK_SIZE_GB } from './catalog/disks.ts';
import { gpuModelOf } from './catalog/gpus.ts';
import { DEFAULT_MACHINE_TYPE, findMachineType, type MachineType } from './catalog/machine-types.ts';
import {
  AUTOPILOT_ACCELERATOR_PREMIUMS,
  AUTOPILOT_PREMIUMS,
  CLUSTER_FEE_PER_HOUR,
  FORWARDING_RULE_RATES,
  GPU_RATES,
  HOURS_PER_MONTH,
  LOCAL_SSD_GB,
  LOCAL_SSD_RATES,
  PRICE_REGION,
  TPU_RATES,
} from './catalog/prices.ts';
import { DISK_PRICES, MACHINE_PRICES } from './catalog/regional-prices.ts';
import { tpusOf } from './catalog/tpus.ts';
import { isAutopilot, isSpotPool, poolZones } from './cluster-features.ts';
import { COMPUTE_CLASS } from './compute-classes/spec.ts';
import { valueAt } from './json.ts';
import type { Cluster, NodePool } from './model.ts';
import { regionOf } from './names.ts';
import { GIB } from './quantity.ts';
import { plural } from './wording.ts';

export interface CostItem {
  kind: 'fee' | 'nodes' | 'disks' | 'gpus' | 'tpus' | 'premium' | 'local-ssds' | 'pods' | 'load-balancers' | 'volumes';
  label: string;
  pool?: string;
  /** USD. */
  monthly: number;
  /** Set when the catalog lacks a price and says what stands in for it. */
  note?: string;
}

export interface Cost {
  items: CostItem[];
  monthly: number;
}

/** Node counts by pool and then by zone. */
export type PoolSizes = Record<string, Record<string, number>>;

const FAMILY_PRICES = new Map(Object.entries({ ...MACHINE_PRICES, ek: MACHINE_PRICES.e2 }));
const REGION_DISK_PRICES = new Map(Object.entries(DISK_PRICES));

/** A price for a month, and what stood in for any part of it that the catalog lacks. */
interface Quote {
  monthly: number;
  notes: (string | false)[];
}

export const OTHER_REGION_NOTE = `At the prices of ${PRICE_REGION}.`;

/** The region that the prices for a location are of, as far as the catalog has them. */
export function priceRegionOf(location = PRICE_REGION): string {
  return REGION_DISK_PRICES.has(regionOf(location)) ? regionOf(location) : PRICE_REGION;
}

function machineQuote(machine: MachineType, spot: boolean, location: string | undefined): Quote {
  if (tpusOf(machine)) return { monthly: 0, notes: ['Included in the price of its TPUs.'] };
  const own = FAMILY_PRICES.get(machine.family);
  const prices = own ?? FAMILY_PRICES.get('n2');
  const local = prices?.[priceRegionOf(location)];
  const [vcpu = 0, gib = 0] = (local ?? prices?.[PRICE_REGION] ?? []).slice(spot ? 2 : 0);
  return {
    monthly: (machine.billedVcpus * vcpu + (machine.memoryBytes / GIB) * gib) * HOURS_PER_MONTH,
    notes: [!own && 'Priced as N2 machines.', !local && OTHER_REGION_NOTE],
  };
}

function diskQuote(type: string, sizeGb: number, location: string | undefined): Quote {
  const prices = new Map(Object.entries(REGION_DISK_PRICES.get(priceRegionOf(location)) ?? {}));
  const rate = prices.get(type) ?? prices.get('pd-balanced') ?? 0;
  return { monthly: sizeGb * rate, notes: [!prices.has(type) && 'Priced as pd-balanced.'] };
}

/** One machine without its disk. A family without a price in the catalog counts as N2. */
export function machineMonthlyCost(machine: MachineType, spot = false, location?: string): number {
  return machineQuote(machine, spot, location).monthly;
}

export function hasOwnPrice(machine: MachineType): boolean {
  return FAMILY_PRICES.has(machine.family);
}

export function isPricedLocally(machine: MachineType, location?: string): boolean {
  return !machineQuote(machine, false, location).notes.includes(OTHER_REGION_NOTE);
}

const BUILT_IN_SSDS = /(?<!no)lssd/;

function exclusions(machine: MachineType): Quote['notes'] {
  return [BUILT_IN_SSDS.test(machine.name) && 'Its built-in local SSDs are not included.'];
}

const noteOf = (notes: Quote['notes']): string | undefined => notes.filter(Boolean).join(' ') || undefined;

export function totalOf(items: Pick<CostItem, 'monthly'>[]): number {
  return items.reduce((sum, item) => sum + item.monthly, 0);
}

/** For a price that the catalog has for one region only. */
function elsewhere(location: string | undefined): Quote['notes'][number] {
  return priceRegionOf(location) !== PRICE_REGION && OTHER_REGION_NOTE;
}

function acceleratorItems(pool: NodePool, nodes: number, location: string | undefined): CostItem[] {
  const accelerators = acceleratorsOf(pool);
  if (!accelerators) return [];
  const { resource, type, count } = accelerators;
  const rate = (resource === TPU ? TPU_RATES : GPU_RATES).get(gpuModelOf(type))?.[
    isSpotPool(pool) ? 'spot' : 'onDemand'
  ];
  const licence = type !== gpuModelOf(type) && 'The workstation licence is not included.';
  return [
    {
      kind: resource === TPU ? 'tpus' : 'gpus',
      pool: pool.name,
      label: `${nodes * count} × ${type}`,
      monthly: nodes * count * (rate ?? 0) * HOURS_PER_MONTH,
      note:
        rate === undefined ? 'Not included: the catalog has no price for it.' : noteOf([elsewhere(location), licence]),
    },
  ];
}

const LOCAL_SSD_USES = ['', 'ephemeralStorageConfig.', 'ephemeralStorageLocalSsdConfig.', 'localNvmeSsdBlockConfig.'];

function localSsdItems(pool: NodePool, machine: MachineType, nodes: number, location: string | undefined): CostItem[] {
  const count = LOCAL_SSD_USES.reduce(
    (sum, use) => sum + (Number(valueAt(pool, `config.${use}localSsdCount`)) || 0),
    0,
  );
  if (count === 0 || BUILT_IN_SSDS.test(machine.name)) return [];
  const monthly = nodes * count * LOCAL_SSD_GB * LOCAL_SSD_RATES[isSpotPool(pool) ? 'spot' : 'onDemand'];
  const label = `${nodes * count} × ${LOCAL_SSD_GB} GB local SSD`;
  return [{ kind: 'local-ssds', pool: pool.name, label, monthly, note: noteOf([elsewhere(location)]) }];
}

/** Each load balancer has a forwarding rule for each of its ports, and a Service has one in all. */
export function forwardingRulesItem(rules: number): CostItem {
  const hourly = FORWARDING_RULE_RATES.firstFive + Math.max(0, rules - 5) * FORWARDING_RULE_RATES.further;
  const label = `Load balancing, ${plural(rules, 'forwarding rule')}`;
  return { kind: 'load-balancers', label, monthly: hourly * HOURS_PER_MONTH };
}

/** `what` begins the label, as in "3 volumes". */
export function volumesItem(what: string, diskType: string, totalGb: number): CostItem {
  const { monthly, notes } = diskQuote(diskType, totalGb, undefined);
  return { kind: 'volumes', label: `${what}, ${totalGb} GB ${diskType}`, monthly, note: noteOf(notes) };
}

/** The machines, boot disks, accelerators and local SSDs of so many nodes. Empty while the machine type is not a real one. */
export function poolCostItems(pool: NodePool, nodes: number, location = pool.locations?.[0]): CostItem[] {
  const machine = findMachineType(pool.config?.machineType || DEFAULT_MACHINE_TYPE);
  if (!machine) return [];
  const spot = isSpotPool(pool);
  const diskType = pool.config?.diskType || bootDiskTypes(machine.family)[0];
  const diskSize = pool.config?.diskSizeGb || DEFAULT_DISK_SIZE_GB;
  const [ofMachine, ofDisk] = [machineQuote(machine, spot, location), diskQuote(diskType, diskSize, location)];
  return [
    {
      kind: 'nodes',
      pool: pool.name,
      label: `${nodes} × ${machine.name}${spot ? ' (Spot)' : ''}`,
      monthly: nodes * ofMachine.monthly,
      note: noteOf([...ofMachine.notes, ...exclusions(machine)]),
    },
    {
      kind: 'disks',
      pool: pool.name,
      label: `${nodes} × ${diskSize} GB ${diskType}`,
      monthly: nodes * ofDisk.monthly,
      note: noteOf(ofDisk.notes),
    },
    ...acceleratorItems(pool, nodes, location),
    ...localSsdItems(pool, machine, nodes, location),
  ];
}

function nodeCount(cluster: Cluster, pool: NodePool, sizes: PoolSizes | undefined): number {
  const byZone = sizes && Object.hasOwn(sizes, pool.name ?? '') ? sizes[pool.name ?? ''] : undefined;
  if (byZone) return Object.values(byZone).reduce((sum, count) => sum + count, 0);
  return (pool.initialNodeCount ?? 0) * Math.max(1, poolZones(cluster, pool).length);
}

/** Autopilot bills pods, except on nodes with accelerators or of the class Performance: those it bills with a premium. */
function autopilotItems(pool: NodePool, nodes: number, location: string | undefined): CostItem[] {
  const { type = '', count = 0 } = acceleratorsOf(pool) ?? {};
  const machine = findMachineType(pool.config?.machineType ?? '');
  if (!machine || nodes === 0 || (!type && pool.config?.labels?.[COMPUTE_CLASS] !== 'Performance')) return [];
  const model = isSpotPool(pool) ? 'spot' : 'onDemand';
  const { vcpu, gib } = AUTOPILOT_PREMIUMS[type ? 'accelerator' : 'performance'][model];
  const each = AUTOPILOT_ACCELERATOR_PREMIUMS.get(type)?.[model];
  const ofMachine = tpusOf(machine) ? 0 : machine.vcpus * vcpu + (machine.memoryBytes / GIB) * gib;
  const premium: CostItem = {
    kind: 'premium',
    pool: pool.name,
    label: `Autopilot's premium on ${nodes} × ${machine.name}`,
    monthly: nodes * (ofMachine + count * (each ?? 0)) * HOURS_PER_MONTH,
    note: noteOf([elsewhere(location), type !== '' && each === undefined && `The catalog has no premium for ${type}.`]),
  };
  return [...poolCostItems(pool, nodes, location), premium];
}

/** A pool without `sizes` has its initial count. The pods that Autopilot bills are not included. */
export function clusterCost(cluster: Cluster, sizes?: PoolSizes): Cost {
  const itemsOf = isAutopilot(cluster) ? autopilotItems : poolCostItems;
  const items: CostItem[] = [
    { kind: 'fee', label: 'Cluster management fee', monthly: CLUSTER_FEE_PER_HOUR * HOURS_PER_MONTH },
    ...(cluster.nodePools ?? []).flatMap((pool) => itemsOf(pool, nodeCount(cluster, pool, sizes), cluster.location)),
  ];
  return { items, monthly: totalOf(items) };
}
