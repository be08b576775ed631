import { managedName, placeRange } from '../defaults/network.ts';
import { withNewPoolDefaults } from '../defaults/pool.ts';
import { without } from '../json.ts';
import type { Cluster, NodePool } from '../model.ts';
import { clusterName, type ClusterKey } from '../names.ts';
import { inGkeWords, type Problem } from '../problem.ts';
import { poolAccessProblems } from '../rules/autopilot.ts';
import { poolLimitProblems } from '../rules/limits.ts';
import {
  initialNodes,
  namedRangeProblems,
  podSpaceProblems,
  rangeProblems,
  type NodeCounter,
} from '../rules/network.ts';
import { sandboxMarkProblems, windowsPoolProblems } from '../rules/node-image.ts';
import { poolSettingProblems } from '../rules/pool.ts';
import { poolRequestProblems } from '../rules/request.ts';
import { withSandboxMarks } from '../sandbox.ts';
import { outputFields } from '../settings/index.ts';
import { rangesInNetwork, rangesOfCluster, secondaryRange, subnetworkOf, type VpcState } from '../vpc.ts';

export interface PoolPlan {
  /** With its defaults. Fit to store only when there are no problems. */
  pool: NodePool;
  problems: Problem[];
}

/** A pool shares the cluster's pod range, unless it asks for a new one or names another of the subnet's. */
function planPodRange(at: string, key: ClusterKey, cluster: Cluster, pool: NodePool, around?: VpcState): PoolPlan {
  const { createPodRange, podRange, podIpv4CidrBlock: asked } = pool.networkConfig ?? {};
  const withRange = (name: string | undefined, block: string | undefined): NodePool => ({
    ...pool,
    networkConfig: { ...pool.networkConfig, podRange: name, podIpv4CidrBlock: block },
  });
  if (createPodRange) {
    const used = [...rangesInNetwork(cluster.networkConfig?.network, around), ...rangesOfCluster(cluster)];
    const placed = placeRange(asked ?? '/14', [...used]);
    const field = `${at}.network_config.pod_ipv4_cidr_block`;
    const problems = [...rangeProblems({ field, what: 'pod range', asked, placed, prefixes: [8, 24] }, used)];
    return { pool: withRange(podRange || managedName(key, `${pool.name}-pods`), placed), problems };
  }
  if (!podRange || podRange === cluster.ipAllocationPolicy?.clusterSecondaryRangeName)
    return { pool: withRange(undefined, undefined), problems: [] };
  const sibling = cluster.nodePools?.find((other) => other.networkConfig?.podRange === podRange);
  if (sibling) return { pool: withRange(podRange, sibling.networkConfig?.podIpv4CidrBlock), problems: [] };
  const range = { field: `${at}.network_config.pod_range`, kind: 'Pod', name: podRange } as const;
  return {
    pool: withRange(podRange, secondaryRange(subnetworkOf(cluster, around), podRange)),
    problems: [...namedRangeProblems(range, cluster, around)],
  };
}

export interface PoolPlace {
  /** The pool's field in the request. */
  at: string;
  key: ClusterKey;
  /** With its defaults and its other pools. */
  cluster: Cluster;
  vpc?: VpcState;
  /** How many nodes the other pools have. Without it, their initial counts. */
  nodesOf?: NodeCounter;
}

/** The part that a pool in a new cluster and a pool added later have in common. */
export function planPoolAt({ at, key, cluster, vpc, nodesOf }: PoolPlace, requested: NodePool): PoolPlan {
  const ranged = planPodRange(at, key, cluster, without(requested, outputFields('NodePool')), vpc);
  const pool = withSandboxMarks(withNewPoolDefaults(cluster, ranged.pool));
  const problems = [
    ...poolRequestProblems(at, cluster, requested),
    ...sandboxMarkProblems(`${at}.config`, requested.config),
    ...poolSettingProblems(at, key, cluster, pool),
    ...ranged.problems,
  ];
  if (problems.length > 0) return { pool, problems };
  const count: NodeCounter = (each) => (each !== pool && nodesOf ? nodesOf(each) : initialNodes(cluster)(each));
  const pools = [...(cluster.nodePools ?? []), pool];
  return {
    pool,
    problems: [...podSpaceProblems(`${at}.initial_node_count`, pool, { ...cluster, nodePools: pools }, count)],
  };
}

function duplicatePoolProblems(field: string, key: ClusterKey, cluster: Cluster, pool: NodePool): Problem[] {
  if (!cluster.nodePools?.some(({ name }) => name === pool.name)) return [];
  const path = `${clusterName(key)}/nodePools/${pool.name}`;
  return [inGkeWords(field, `Already exists: ${path}.`, 'alreadyExists')];
}

/** A pool to add to a live cluster. */
export function planPool(
  key: ClusterKey,
  cluster: Cluster,
  requested: NodePool,
  vpc?: VpcState,
  nodesOf?: NodeCounter,
): PoolPlan {
  const tooLarge = poolLimitProblems(cluster, requested);
  if (tooLarge.length > 0) return { pool: requested, problems: tooLarge };
  const { pool, problems } = planPoolAt({ at: 'node_pool', key, cluster, vpc, nodesOf }, requested);
  const duplicate = duplicatePoolProblems('node_pool.name', key, cluster, pool);
  return {
    pool,
    problems: [
      ...poolAccessProblems(cluster),
      ...duplicate,
      ...problems,
      ...windowsPoolProblems('node_pool', cluster, pool),
    ],
  };
}
