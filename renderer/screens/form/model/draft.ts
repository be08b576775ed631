import { DEFAULT_DISK_SIZE_GB, DEFAULT_IMAGE_TYPE, DISK_TYPES } from '../../../../core/gke/catalog/disks.ts';
import { DEFAULT_ZONE } from '../../../../core/gke/catalog/locations.ts';
import { DEFAULT_MACHINE_TYPE } from '../../../../core/gke/catalog/machine-types.ts';
import { DEFAULT_CHANNEL, DEFAULT_VERSION, type ChannelName } from '../../../../core/gke/catalog/versions.ts';
import type { NodeConfig } from '../../../../core/gke/model.ts';
import type { Retried } from './retry.ts';

/** What a number box holds: text while it is empty or half typed. */
export type Count = number | string;

export interface Row {
  key: string;
  value: string;
  /** Taints only. */
  effect?: NonNullable<NodeConfig['taints']>[number]['effect'];
}

export interface PoolDraft {
  /** A live pool's name. A pool that the form added has one that no name can equal. */
  id: string;
  name: string;
  /** In each zone. */
  nodeCount: Count;
  /** Empty: the cluster's. The form shows these but does not change them. */
  zones: string[];
  autoscaling: boolean;
  limits: 'zone' | 'total';
  minNodes: Count;
  maxNodes: Count;
  /** Empty: the control plane's. */
  version: string;
  autoRepair: boolean;
  autoUpgrade: boolean;
  strategy: 'SURGE' | 'BLUE_GREEN' | 'SHORT_LIVED';
  maxSurge: Count;
  maxUnavailable: Count;
  batchNodes: Count;
  soakSeconds: Count;
  machineType: string;
  imageType: string;
  diskType: string;
  diskSize: Count;
  localSsds: Count;
  maxPods: Count;
  provisioning: 'regular' | 'spot' | 'preemptible';
  labels: Row[];
  taints: Row[];
  tags: string[];
  serviceAccount: string;
  access: 'default' | 'full' | 'chosen';
  scopes: string[];
}

/** A cluster as the form holds it: one value for each control. */
export interface Draft {
  retried?: Retried;
  /** By switch: the draft on either side of its latest flip, so that flipping it back undoes what followed. */
  flips?: Partial<Record<string, { before: Draft; after: Draft }>>;
  mode: 'standard' | 'autopilot';
  project: string;
  name: string;
  description: string;
  location: string;
  zones: string[];
  channel: ChannelName | 'UNSPECIFIED';
  version: string;
  labels: Row[];
  pools: PoolDraft[];

  network: string;
  subnetwork: string;
  createSubnetwork: boolean;
  newSubnetwork: string;
  nodeRange: string;
  ipAliases: boolean;
  clusterRange: string;
  podRangeName: string;
  podRange: string;
  serviceRangeName: string;
  serviceRange: string;
  dataplaneV2: boolean;
  networkPolicyAddon: boolean;
  networkPolicy: boolean;
  privateNodes: boolean;
  privateEndpoint: boolean;
  controlPlaneRange: string;
  authorizedNetworks: boolean;
  /** A name and a CIDR. */
  authorizedRanges: Row[];

  workloadIdentity: boolean;
  shieldedNodes: boolean;
  allowNetAdmin: boolean;
  logging: boolean;
  monitoring: boolean;
  httpLoadBalancing: boolean;
  horizontalPodAutoscaling: boolean;
  verticalPodAutoscaling: boolean;
  persistentDiskCsi: boolean;
  filestoreCsi: boolean;
  gcsFuseCsi: boolean;
  dnsCache: boolean;
  backupAgent: boolean;
  statefulHa: boolean;
  gatewayApi: boolean;
  secretManager: boolean;
  /** `HH:MM` in UTC. Empty: any time. */
  maintenanceStart: string;
  alpha: boolean;
}

export const DEFAULT_MAX_PODS = 110;
const NEW_POOL = 'new:';

export function isNewPool(pool: PoolDraft): boolean {
  return pool.id.startsWith(NEW_POOL);
}

/** A pool with GKE's defaults, and a name and an id that none of `others` has. */
export function newPool(others: PoolDraft[]): PoolDraft {
  let number = 1;
  while (others.some(({ id, name }) => id === `${NEW_POOL}${number}` || name === `pool-${number}`)) number++;
  return {
    id: `${NEW_POOL}${number}`,
    name: `pool-${number}`,
    nodeCount: 3,
    zones: [],
    autoscaling: false,
    limits: 'zone',
    minNodes: 0,
    maxNodes: 3,
    version: '',
    autoRepair: true,
    autoUpgrade: true,
    strategy: 'SURGE',
    maxSurge: 1,
    maxUnavailable: 0,
    batchNodes: 1,
    soakSeconds: 60,
    machineType: DEFAULT_MACHINE_TYPE,
    imageType: DEFAULT_IMAGE_TYPE,
    diskType: DISK_TYPES[0],
    diskSize: DEFAULT_DISK_SIZE_GB,
    localSsds: 0,
    maxPods: DEFAULT_MAX_PODS,
    provisioning: 'regular',
    labels: [],
    taints: [],
    tags: [],
    serviceAccount: '',
    access: 'default',
    scopes: [],
  };
}

export function newDraft(project: string): Draft {
  return {
    mode: 'standard',
    project,
    name: '',
    description: '',
    location: DEFAULT_ZONE,
    zones: [DEFAULT_ZONE],
    channel: DEFAULT_CHANNEL,
    version: DEFAULT_VERSION,
    labels: [],
    pools: [{ ...newPool([]), id: `${NEW_POOL}0`, name: 'default-pool' }],
    network: 'default',
    subnetwork: '',
    createSubnetwork: false,
    newSubnetwork: '',
    nodeRange: '',
    ipAliases: true,
    clusterRange: '',
    podRangeName: '',
    podRange: '',
    serviceRangeName: '',
    serviceRange: '',
    dataplaneV2: false,
    networkPolicyAddon: false,
    networkPolicy: false,
    privateNodes: false,
    privateEndpoint: false,
    controlPlaneRange: '',
    authorizedNetworks: false,
    authorizedRanges: [],
    workloadIdentity: false,
    shieldedNodes: true,
    allowNetAdmin: false,
    logging: true,
    monitoring: true,
    httpLoadBalancing: true,
    horizontalPodAutoscaling: true,
    verticalPodAutoscaling: false,
    persistentDiskCsi: true,
    filestoreCsi: false,
    gcsFuseCsi: false,
    dnsCache: true,
    backupAgent: false,
    statefulHa: false,
    gatewayApi: false,
    secretManager: false,
    maintenanceStart: '',
    alpha: false,
  };
}

/** A row that was added and left empty is no setting. */
export function filledRows(rows: Row[]): Row[] {
  return rows.filter(({ key, value }) => key || value);
}

export function rowsToMap(rows: Row[]): Record<string, string> {
  return Object.fromEntries(filledRows(rows).map(({ key, value }) => [key, value]));
}

export function mapToRows(map: Record<string, string> = {}): Row[] {
  return Object.entries(map).map(([key, value]) => ({ key, value }));
}
