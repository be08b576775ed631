import { plural } from '../../../../core/gke/wording.ts';
import { NAMES } from './choices.ts';
import { differingFields } from './differences.ts';
import { filledRows, type Draft, type PoolDraft, type Row } from './draft.ts';
import { CLUSTER_FIELDS, type ClusterField } from './fields.ts';
import { sizesOf, totalsOf } from './preview.ts';

function describeRow({ key, value, effect }: Row): string {
  return [key, value].filter(Boolean).join('=') + (effect ? `:${NAMES[effect]}` : '');
}

/** A control's value, in words. */
export function describe(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'On' : 'Off';
  if (!Array.isArray(value)) return new Map(Object.entries(NAMES)).get(String(value)) ?? (String(value) || 'None');
  const items = value as (string | Row)[];
  const texts = items.flatMap((item) => (typeof item === 'string' ? item : filledRows([item]).map(describeRow)));
  return texts.join(', ') || 'None';
}

/** What a change of these fields took along, which may be on another tab. */
export function alsoChanged(before: Draft, after: Draft, fields: string[]): string | undefined {
  const followers = differingFields(before, after).filter((field) => !fields.includes(field));
  const shown = followers.filter((field): field is ClusterField => field in CLUSTER_FIELDS);
  const standard = after.mode === 'standard';
  const texts = shown
    .filter((field) => standard || field !== 'zones')
    .map((field) => `${CLUSTER_FIELDS[field].label}: ${describe(after[field])}`);
  if (standard && fields.includes('alpha') && followers.includes('pools'))
    texts.push('Auto-repair and auto-upgrade of the pools');
  const [were, are] = [before, after].map((draft) => totalsOf(draft, sizesOf(draft)).nodes);
  if (standard && !fields.includes('pools') && were !== are) texts.push(`${plural(are ?? 0, 'node')} in all`);
  return texts.length > 0 ? `Also changed. ${texts.join('; ')}.` : undefined;
}

/** GKE accepts such a size, so it is no error. */
export function outsideLimits(pool: PoolDraft, clusterZones: string[]): string | undefined {
  if (!pool.autoscaling || [pool.nodeCount, pool.minNodes, pool.maxNodes].includes('')) return undefined;
  const total = pool.limits === 'total';
  const size = Number(pool.nodeCount) * (total ? pool.zones.length || clusterZones.length : 1);
  const stated = `${plural(size, 'node')} ${total ? 'in total' : 'per zone'}`;
  if (size > Number(pool.maxNodes)) {
    return `At ${stated}, the pool is above its autoscaling maximum of ${pool.maxNodes}. The autoscaler does not cut it down to that.`;
  }
  if (size >= Number(pool.minNodes)) return undefined;
  return `At ${stated}, the pool is below its autoscaling minimum of ${pool.minNodes}. The autoscaler does not grow it to that.`;
}
