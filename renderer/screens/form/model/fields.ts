import type { Draft, PoolDraft } from './draft.ts';

export interface FieldInfo {
  label: string;
  /** The API's fields behind the control, below the cluster or the pool. Errors and the stored-only mark go by these. */
  api: string[];
  /** Why an edit cannot change it. */
  fixed?: string;
}

export type ClusterField = Exclude<keyof Draft, 'pools' | 'retried' | 'flips'>;
export type PoolField = Exclude<keyof PoolDraft, 'id'>;
export type SectionName = 'basics' | 'pools' | 'networking' | 'features';

function field(label: string, api: string, fixed?: string): FieldInfo {
  return { label, api: api.split(' '), fixed };
}

const AT_CREATION = 'Fixed at creation.';
const NEEDS_NEW_POOL = 'Only a new pool can change this.';
const IP = 'ipAllocationPolicy';

const BASICS = {
  mode: field('Mode', 'autopilot.enabled', 'GKE cannot convert a cluster between modes.'),
  name: field('Name', 'name', 'GKE cannot rename a cluster.'),
  project: field('Project', 'project', 'A cluster cannot move.'),
  description: field('Description', 'description', 'GKE has no update for it.'),
  location: field('Location', 'location', 'A cluster cannot move.'),
  zones: field('Node zones', 'locations'),
  channel: field('Release channel', 'releaseChannel'),
  version: field('Version', 'initialClusterVersion currentMasterVersion'),
  labels: field('Labels', 'resourceLabels'),
};

const NETWORKING = {
  network: field('Network', 'network', AT_CREATION),
  subnetwork: field('Subnet', 'subnetwork', AT_CREATION),
  createSubnetwork: field('Create a subnet', `${IP}.createSubnetwork`, AT_CREATION),
  newSubnetwork: field('New subnet name', `${IP}.subnetworkName`, AT_CREATION),
  nodeRange: field('Node range', `${IP}.nodeIpv4CidrBlock`, AT_CREATION),
  ipAliases: field('IP aliases (VPC-native)', `${IP}.useIpAliases ${IP}.useRoutes`, AT_CREATION),
  clusterRange: field('Cluster address range', 'clusterIpv4Cidr', AT_CREATION),
  podRangeName: field('Secondary range for pods', `${IP}.clusterSecondaryRangeName`, AT_CREATION),
  podRange: field('Pod range', `${IP}.clusterIpv4CidrBlock`, AT_CREATION),
  serviceRangeName: field('Secondary range for Services', `${IP}.servicesSecondaryRangeName`, AT_CREATION),
  serviceRange: field('Service range', `${IP}.servicesIpv4CidrBlock`, AT_CREATION),
  dataplaneV2: field('Dataplane V2', 'networkConfig.datapathProvider', AT_CREATION),
  networkPolicyAddon: field('Network policy add-on', 'addonsConfig.networkPolicyConfig'),
  networkPolicy: field('Network policy on nodes', 'networkPolicy'),
  privateNodes: field('Private nodes', 'privateClusterConfig.enablePrivateNodes'),
  privateEndpoint: field('Private endpoint only', 'privateClusterConfig.enablePrivateEndpoint'),
  controlPlaneRange: field('Control plane range', 'privateClusterConfig.masterIpv4CidrBlock', AT_CREATION),
  authorizedNetworks: field('Authorized networks', 'masterAuthorizedNetworksConfig'),
  authorizedRanges: field('Authorized ranges', 'masterAuthorizedNetworksConfig.cidrBlocks'),
};

const FEATURES = {
  workloadIdentity: field('Workload Identity', 'workloadIdentityConfig'),
  shieldedNodes: field('Shielded nodes', 'shieldedNodes'),
  allowNetAdmin: field('Allow NET_ADMIN', 'autopilot.workloadPolicyConfig.allowNetAdmin'),
  logging: field('Cloud Logging', 'loggingService loggingConfig'),
  monitoring: field('Cloud Monitoring', 'monitoringService monitoringConfig'),
  httpLoadBalancing: field('HTTP load balancing', 'addonsConfig.httpLoadBalancing'),
  horizontalPodAutoscaling: field('Horizontal pod autoscaling', 'addonsConfig.horizontalPodAutoscaling'),
  verticalPodAutoscaling: field('Vertical pod autoscaling', 'verticalPodAutoscaling'),
  persistentDiskCsi: field('Persistent Disk driver', 'addonsConfig.gcePersistentDiskCsiDriverConfig'),
  filestoreCsi: field('Filestore driver', 'addonsConfig.gcpFilestoreCsiDriverConfig'),
  gcsFuseCsi: field('Cloud Storage FUSE driver', 'addonsConfig.gcsFuseCsiDriverConfig'),
  dnsCache: field('NodeLocal DNSCache', 'addonsConfig.dnsCacheConfig'),
  backupAgent: field('Backup for GKE', 'addonsConfig.gkeBackupAgentConfig'),
  statefulHa: field('Stateful HA', 'addonsConfig.statefulHaConfig'),
  gatewayApi: field('Gateway API', 'networkConfig.gatewayApiConfig'),
  secretManager: field('Secret Manager add-on', 'secretManagerConfig'),
  maintenanceStart: field('Daily maintenance window', 'maintenancePolicy'),
  alpha: field('Alpha features', 'enableKubernetesAlpha', AT_CREATION),
};

export const CLUSTER_FIELDS: Record<ClusterField, FieldInfo> = { ...BASICS, ...NETWORKING, ...FEATURES };

export function sectionOf(name: ClusterField): SectionName {
  if (name in NETWORKING) return 'networking';
  return name in FEATURES ? 'features' : 'basics';
}

const BLUE_GREEN = 'upgradeSettings.blueGreenSettings';

export const POOL_FIELDS: Record<PoolField, FieldInfo> = {
  name: field('Pool name', 'name', 'GKE cannot rename a pool.'),
  nodeCount: field('Nodes per zone', 'initialNodeCount nodeCount'),
  zones: field('Pool zones', 'locations'),
  autoscaling: field('Autoscaling', 'autoscaling'),
  limits: field('Limits apply', 'autoscaling.locationPolicy'),
  minNodes: field('Minimum nodes', 'autoscaling.minNodeCount autoscaling.totalMinNodeCount'),
  maxNodes: field('Maximum nodes', 'autoscaling.maxNodeCount autoscaling.totalMaxNodeCount'),
  version: field('Node version', 'version'),
  autoRepair: field('Auto-repair', 'management.autoRepair'),
  autoUpgrade: field('Auto-upgrade', 'management.autoUpgrade'),
  strategy: field('Upgrade strategy', 'upgradeSettings.strategy'),
  maxSurge: field('Max surge', 'upgradeSettings.maxSurge'),
  maxUnavailable: field('Max unavailable', 'upgradeSettings.maxUnavailable'),
  batchNodes: field('Nodes per batch', `${BLUE_GREEN}.standardRolloutPolicy`),
  soakSeconds: field('Soak time (seconds)', `${BLUE_GREEN}.nodePoolSoakDuration`),
  machineType: field('Machine type', 'config.machineType'),
  imageType: field('Image type', 'config.imageType'),
  diskType: field('Disk type', 'config.diskType'),
  diskSize: field('Disk size (GB)', 'config.diskSizeGb'),
  localSsds: field('Local SSDs', 'config.localSsdCount', NEEDS_NEW_POOL),
  maxPods: field('Pods per node', 'maxPodsConstraint', NEEDS_NEW_POOL),
  provisioning: field('Provisioning', 'config.spot config.preemptible', NEEDS_NEW_POOL),
  labels: field('Node labels', 'config.labels'),
  taints: field('Taints', 'config.taints'),
  tags: field('Network tags', 'config.tags'),
  serviceAccount: field('Service account', 'config.serviceAccount', NEEDS_NEW_POOL),
  access: field('Access scopes', 'config.oauthScopes', NEEDS_NEW_POOL),
  scopes: field('APIs', 'config.oauthScopes', NEEDS_NEW_POOL),
};

export const FIXED_FIELDS = (Object.keys(CLUSTER_FIELDS) as ClusterField[]).filter(
  (name) => CLUSTER_FIELDS[name].fixed,
);
