import { isAutopilot } from '../gke/cluster-features.ts';
import { regionOf } from '../gke/names.ts';
import { ADDONS, takeAddon } from './addons.ts';
import { followsPlainPool, readPools, unreadPaths, type Blueprint } from './blueprint.ts';
import { Block, Reference } from './hcl.ts';
import { omissionComment, Settings } from './settings.ts';
import { copy, copyBlocks, copyNumber, copySwitches } from './terraform-attributes.ts';
import { writePool } from './terraform-pool.ts';

/** The provider refuses these beside `enable_autopilot`. */
const NOT_ON_AUTOPILOT = ['networkPolicyConfig', 'dnsCacheConfig', 'statefulHaConfig'];

function identifier(name = ''): string {
  const plain = name.replace(/[^\w]/g, '_');
  return /^[a-z]/i.test(plain) ? plain : `_${plain}`;
}

/** The provider cannot have GKE make the subnet, so the subnet becomes a resource. That needs its whole range. */
function newSubnet({ project, location }: Blueprint, cluster: Settings, block: Block): Block[] {
  const rangePath = 'ipAllocationPolicy.nodeIpv4CidrBlock';
  if (!cluster.peek('ipAllocationPolicy.createSubnetwork') || !/^\d/.test(cluster.peek(rangePath) ?? '')) return [];
  cluster.take('ipAllocationPolicy.createSubnetwork');
  block.set('subnetwork', new Reference('google_compute_subnetwork.nodes.id'));
  const subnet = new Block('resource "google_compute_subnetwork" "nodes"')
    .set('name', cluster.take('ipAllocationPolicy.subnetworkName') ?? `${cluster.peek<string>('name')}-subnet`)
    .set('project', project)
    .set('region', regionOf(location))
    .set('network', cluster.peek('network') ?? 'default')
    .set('ip_cidr_range', cluster.take(rangePath));
  return [subnet];
}

function writeNetwork(cluster: Settings, block: Block): void {
  if (cluster.take('ipAllocationPolicy.useRoutes')) block.set('networking_mode', 'ROUTES');
  if (cluster.take('masterAuthorizedNetworksConfig.enabled')) block.add('master_authorized_networks_config');
  copyBlocks(
    cluster,
    block,
    ['masterAuthorizedNetworksConfig.cidrBlocks', 'master_authorized_networks_config.cidr_blocks'],
    { cidrBlock: '', displayName: undefined },
  );
  copy(cluster, block, [
    'network',
    'subnetwork',
    'clusterIpv4Cidr',
    'ipAllocationPolicy.clusterIpv4CidrBlock',
    'ipAllocationPolicy.servicesIpv4CidrBlock',
    'ipAllocationPolicy.clusterSecondaryRangeName',
    'ipAllocationPolicy.servicesSecondaryRangeName',
    'ipAllocationPolicy.stackType',
    'privateClusterConfig.enablePrivateNodes',
    'privateClusterConfig.enablePrivateEndpoint',
    'privateClusterConfig.masterIpv4CidrBlock',
    'privateClusterConfig.masterGlobalAccessConfig.enabled',
    'networkPolicy.enabled',
    'networkPolicy.provider',
    ['networkConfig.datapathProvider', 'datapath_provider'],
    ['networkConfig.enableIntraNodeVisibility', 'enable_intranode_visibility'],
    ['networkConfig.gatewayApiConfig.channel', 'gateway_api_config.channel'],
  ]);
}

function writeProvisioning(cluster: Settings, block: Block): void {
  const defaults = (field: string, attribute: string): [string, string] => [
    `autoscaling.autoprovisioningNodePoolDefaults.${field}`,
    `cluster_autoscaling.auto_provisioning_defaults.${attribute}`,
  ];
  copy(cluster, block, [
    ['autoscaling.enableNodeAutoprovisioning', 'cluster_autoscaling.enabled'],
    ['autoscaling.autoscalingProfile', 'cluster_autoscaling.autoscaling_profile'],
    ['autoscaling.autoprovisioningLocations', 'cluster_autoscaling.auto_provisioning_locations'],
    ['autoscaling.defaultComputeClassConfig.enabled', 'cluster_autoscaling.default_compute_class_enabled'],
    defaults('serviceAccount', 'service_account'),
    defaults('oauthScopes', 'oauth_scopes'),
    defaults('imageType', 'image_type'),
    defaults('diskType', 'disk_type'),
    defaults('diskSizeGb', 'disk_size'),
  ]);
  const limit = { resourceType: '', minimum: 0, maximum: 0 };
  copyBlocks(cluster, block, ['autoscaling.resourceLimits', 'cluster_autoscaling.resource_limits'], limit);
}

function writeFeatures(cluster: Settings, block: Block): void {
  const recurring = 'maintenancePolicy.window.recurringWindow';
  copy(cluster, block, [
    'enableKubernetesAlpha',
    'loggingService',
    'monitoringService',
    ['loggingConfig.componentConfig.enableComponents', 'logging_config.enable_components'],
    ['monitoringConfig.componentConfig.enableComponents', 'monitoring_config.enable_components'],
    ['autopilot.workloadPolicyConfig.allowNetAdmin', 'allow_net_admin'],
    ['legacyAbac.enabled', 'enable_legacy_abac'],
    'workloadIdentityConfig.workloadPool',
    'fleet.project',
    'secretManagerConfig.rotationConfig.rotationInterval',
    [
      'maintenancePolicy.window.dailyMaintenanceWindow.startTime',
      'maintenance_policy.daily_maintenance_window.start_time',
    ],
    [`${recurring}.window.startTime`, 'maintenance_policy.recurring_window.start_time'],
    [`${recurring}.window.endTime`, 'maintenance_policy.recurring_window.end_time'],
    [`${recurring}.recurrence`, 'maintenance_policy.recurring_window.recurrence'],
  ]);
  copySwitches(cluster, block, [
    ['shieldedNodes.enabled', 'enable_shielded_nodes'],
    ['monitoringConfig.managedPrometheusConfig.enabled', 'monitoring_config.managed_prometheus.enabled'],
    'verticalPodAutoscaling.enabled',
    'costManagementConfig.enabled',
    'secretManagerConfig.enabled',
    'secretManagerConfig.rotationConfig.enabled',
  ]);
  copyNumber(cluster, block, 'defaultMaxPodsConstraint.maxPodsPerNode', 'default_max_pods_per_node');
}

/** The provider never sends a label with an empty value, and would plan to add it forever. */
function writeLabels(cluster: Settings, block: Block): void {
  const labels = Object.entries(cluster.peek<object>('resourceLabels') ?? {}).filter(([, value]) => value !== '');
  for (const [key] of labels) cluster.take(`resourceLabels.${key}`);
  if (labels.length > 0) block.set('resource_labels', Object.fromEntries(labels));
}

function writeCluster({ project, location, cluster: json }: Blueprint, cluster: Settings, block: Block): void {
  const autopilot = isAutopilot(json);
  block
    .set('name', cluster.take('name') ?? '')
    .set('project', project)
    .set('location', location);
  copy(cluster, block, [
    'description',
    ['autopilot.enabled', 'enable_autopilot'],
    ['locations', 'node_locations'],
    ['initialClusterVersion', 'min_master_version'],
  ]);
  // The provider wants a zonal cluster's own zone left out.
  block.set(
    'node_locations',
    json.locations?.filter((zone) => zone !== location),
  );
  block.set('deletion_protection', false);
  writeLabels(cluster, block);
  // Pools of their own can change without replacing the cluster.
  if (!autopilot) block.set('remove_default_node_pool', true).set('initial_node_count', 1);
  if (json.releaseChannel)
    block.set('release_channel.channel', cluster.take('releaseChannel.channel') ?? 'UNSPECIFIED');
  writeNetwork(cluster, block);
  writeFeatures(cluster, block);
  writeProvisioning(cluster, block);
  for (const addon of ADDONS.filter(({ field }) => !autopilot || !NOT_ON_AUTOPILOT.includes(field))) {
    const on = takeAddon(cluster, addon);
    if (on !== undefined)
      block.set(`addons_config.${addon.terraform}.${addon.flag}`, on === (addon.flag === 'enabled'));
  }
}

export function toTerraform(blueprint: Blueprint): string {
  const cluster = new Settings(blueprint.cluster);
  const pools = readPools(cluster);
  const id = identifier(blueprint.cluster.name);
  const clusterBlock = new Block(`resource "google_container_cluster" "${id}"`);
  writeCluster(blueprint, cluster, clusterBlock);
  const plain = blueprint.cluster.nodePools?.find((pool) => !followsPlainPool(pool));
  const poolBlocks = pools.map((pool) => {
    const name = pool.take<string>('name') ?? '';
    const block = new Block(`resource "google_container_node_pool" "${identifier(name)}"`)
      .set('name', name)
      .set('project', blueprint.project)
      .set('cluster', new Reference(`google_container_cluster.${id}.id`));
    if (plain && followsPlainPool({ config: pool.peek('config') }))
      block.set('depends_on', [new Reference(`google_container_node_pool.${identifier(plain.name)}`)]);
    writePool(pool, block);
    return block;
  });
  const resources = [...newSubnet(blueprint, cluster, clusterBlock), clusterBlock, ...poolBlocks];
  const omissions = omissionComment('configuration', unreadPaths(cluster, pools));
  return `${[...resources.map((block) => block.lines().join('\n')), ...omissions].join('\n\n')}\n`;
}
