// Bounds on how much a cluster may hold, so that no stored cluster slows the requests that read it.
import { isObject } from '../json.ts';
import type { Cluster, NodeConfig, NodePool } from '../model.ts';
import { invalid, type Problem, type Problems } from '../problem.ts';
import { KIB } from '../quantity.ts';

/** Drydock's own, where Google publishes none. */
const OWN_LIMITS = { text: 4096, entries: 256, pools: 200, settings: 64 * KIB, cluster: 2048 * KIB };

/** From GKE's API reference. */
const GKE_LIMITS = { nodeLabels: 1024, metadataValue: 32 * KIB, metadata: 512 * KIB };

const USERS_KEYS = new Set(['labels', 'resourceLabels', 'metadata', 'maintenanceExclusions', 'sysctls']);
const SHOWN_KEY_LENGTH = 100;

const count = (amount: number): string => amount.toLocaleString('en-US');

function overOwnLimit(field: string, most: number, unit: string, size: number): Problem {
  return invalid(field, `Drydock allows at most ${count(most)} ${unit} here, not ${count(size)}.`);
}

function sizeOf(value: unknown): number {
  if (typeof value === 'string' || Array.isArray(value)) return value.length;
  return isObject(value) ? Object.keys(value).length : 0;
}

/** A value that is already stored may stay as large as it is. */
function* valueProblems(
  field: string,
  value: unknown,
  stored: unknown,
  name = '',
  mostText = OWN_LIMITS.text,
): Problems {
  if (value === stored) return;
  const [most, unit] = typeof value === 'string' ? [mostText, 'characters'] : [OWN_LIMITS.entries, 'entries'];
  const size = sizeOf(value);
  if (size > Math.max(most, sizeOf(stored))) {
    yield overOwnLimit(field, most, unit, size);
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      yield* valueProblems(`${field}[${index}]`, item, Array.isArray(stored) ? stored[index] : undefined);
  } else if (isObject(value)) {
    // Metadata has GKE's limits, which are wider.
    const within = name === 'metadata' ? Infinity : OWN_LIMITS.text;
    for (const [key, item] of Object.entries(value)) {
      const shown = key.slice(0, SHOWN_KEY_LENGTH);
      const at = USERS_KEYS.has(name)
        ? `${field}[${shown}]`
        : `${field}.${shown.replace(/[A-Z]/g, '_$&').toLowerCase()}`;
      const old = isObject(stored) ? stored[key] : undefined;
      if (old === undefined) yield* valueProblems(at, key, undefined);
      yield* valueProblems(at, item, old, key, within);
    }
  }
}

function charactersIn(map: Record<string, string> = {}): number {
  return Object.entries(map).reduce((sum, [key, value]) => sum + key.length + value.length, 0);
}

function* nodeConfigProblems(at: string, config: NodeConfig = {}, stored: NodeConfig = {}): Problems {
  const maps = [
    ['labels', 'Node labels', GKE_LIMITS.nodeLabels],
    ['metadata', 'Metadata entries', GKE_LIMITS.metadata],
  ] as const;
  for (const [name, what, most] of maps) {
    const size = charactersIn(config[name]);
    if (size > Math.max(most, charactersIn(stored[name])))
      yield invalid(`${at}.${name}`, `${what} may have ${count(most)} characters in all, not ${count(size)}.`);
  }
  for (const [key, { length }] of Object.entries(config.metadata ?? {})) {
    if (length > Math.max(GKE_LIMITS.metadataValue, stored.metadata?.[key]?.length ?? 0))
      yield invalid(
        `${at}.metadata[${key.slice(0, SHOWN_KEY_LENGTH)}]`,
        `A metadata value may have ${count(GKE_LIMITS.metadataValue)} characters, not ${count(length)}.`,
      );
  }
}

/** Many values that are each small enough. What was stored past the limit can still take an ordinary change. */
function* totalProblems(field: string, value: object, stored: object | undefined, most: number): Problems {
  const size = JSON.stringify(value).length;
  if (size <= most) return;
  const was = JSON.stringify(stored ?? {}).length;
  if (was <= most || size > was + OWN_LIMITS.settings) yield overOwnLimit(field, most, 'characters of JSON', size);
}

const withoutMetadata = (config?: NodeConfig): NodeConfig => ({ ...config, metadata: undefined });
const poolSettings = (pool: NodePool): NodePool => ({ ...pool, config: withoutMetadata(pool.config) });

function* poolProblems(at: string, pool: NodePool, stored?: NodePool): Problems {
  yield* nodeConfigProblems(`${at}.config`, pool.config, stored?.config);
  yield* valueProblems(at, pool, stored);
  yield* totalProblems(at, poolSettings(pool), stored && poolSettings(stored), OWN_LIMITS.settings);
}

function* clusterProblems(cluster: Cluster, stored: Cluster | undefined, poolField?: string): Problems {
  const [pools = [], storedPools = []] = [cluster.nodePools, stored?.nodePools];
  if (pools.length > Math.max(OWN_LIMITS.pools, storedPools.length))
    yield invalid(
      poolField ?? 'cluster.node_pools',
      `Drydock allows at most ${OWN_LIMITS.pools} node pools in a cluster, not ${count(pools.length)}.`,
    );
  const byName = new Map(storedPools.map((pool) => [pool.name, pool]));
  for (const [index, pool] of pools.entries()) {
    const old = byName.get(pool.name);
    if (pool !== old) yield* poolProblems(poolField ?? `cluster.node_pools[${index}]`, pool, old);
  }
  yield* nodeConfigProblems('cluster.node_config', cluster.nodeConfig, stored?.nodeConfig);
  const own = (each?: Cluster): Cluster => ({ ...each, nodePools: undefined });
  yield* valueProblems('cluster', own(cluster), own(stored));
  const settings = (each?: Cluster): Cluster => ({ ...own(each), nodeConfig: withoutMetadata(each?.nodeConfig) });
  yield* totalProblems('cluster', settings(cluster), settings(stored), OWN_LIMITS.settings);
  yield* totalProblems(poolField ?? 'cluster', cluster, stored, OWN_LIMITS.cluster);
}

/** The first limit that a cluster passes, or passes further than `stored` did. It comes before every other rule. */
export function clusterLimitProblems(cluster: Cluster, stored?: Cluster, poolField?: string): Problem[] {
  const [first] = clusterProblems(cluster, stored, poolField);
  return first ? [first] : [];
}

/** An update is bounded before it is applied, which takes a copy of the resource for each of its fields. */
export function updateLimitProblems(field: string, update: object): Problem[] {
  const [first] = valueProblems(field, update, undefined);
  return first ? [first] : [];
}

/** For a pool that joins `cluster`, or takes the place of `stored` in it. */
export function poolLimitProblems(cluster: Cluster, pool: NodePool, stored?: NodePool): Problem[] {
  const others = (cluster.nodePools ?? []).filter(({ name }) => !stored || name !== stored.name);
  const before = { ...cluster, nodePools: stored ? [...others, stored] : others };
  return clusterLimitProblems({ ...cluster, nodePools: [...others, pool] }, before, 'node_pool');
}
