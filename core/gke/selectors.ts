import type {
  V1LabelSelector,
  V1NodeSelectorRequirement,
  V1NodeSelectorTerm,
  V1Pod,
  V1Service,
  V1Toleration,
} from '@kubernetes/client-node';
import { namespaceOf } from './objects.ts';

export type Labels = Record<string, string>;

/** Label keys are users' text, so `constructor` must not find what every object inherits. */
export function labelOf(labels: Labels, key: string): string | undefined {
  return Object.hasOwn(labels, key) ? labels[key] : undefined;
}

function meets(labels: Labels, { key, operator, values = [] }: V1NodeSelectorRequirement): boolean {
  const value = labelOf(labels, key);
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
      return Number(value) > Number(values[0]);
    case 'Lt':
      return Number(value) < Number(values[0]);
    default:
      return false;
  }
}

export function hasLabels(labels: Labels, wanted: Labels = {}): boolean {
  // The planner's hottest line, so it makes no list of entries.
  for (const key in wanted) if (labels[key] !== wanted[key]) return false;
  return true;
}

/** An absent selector matches nothing, and an empty one everything. */
export function matchesSelector(labels: Labels, selector: V1LabelSelector | undefined): boolean {
  if (!selector) return false;
  return (
    hasLabels(labels, selector.matchLabels) && (selector.matchExpressions ?? []).every((rule) => meets(labels, rule))
  );
}

/** One term is enough, and an empty term matches nothing. */
export function matchesTerms(node: { name: string; labels: Labels }, terms: V1NodeSelectorTerm[]): boolean {
  return terms.some((term) => {
    const [expressions, fields] = [term.matchExpressions ?? [], term.matchFields ?? []];
    return (
      expressions.length + fields.length > 0 &&
      expressions.every((rule) => meets(node.labels, rule)) &&
      fields.every((rule) => meets({ 'metadata.name': node.name }, rule))
    );
  });
}

/** Adds a pod's own values for `matchLabelKeys` (In) or `mismatchLabelKeys` (NotIn) to a selector. */
export function narrowSelector(
  selector: V1LabelSelector | undefined,
  labels: Labels,
  keys: string[] | undefined,
  operator: 'In' | 'NotIn',
): V1LabelSelector | undefined {
  if (!selector || !keys) return selector;
  const added = keys.flatMap((key) => {
    const value = labelOf(labels, key);
    return value === undefined ? [] : [{ key, operator, values: [value] }];
  });
  return { ...selector, matchExpressions: [...(selector.matchExpressions ?? []), ...added] };
}

export interface NodeTaint {
  key: string;
  value?: string;
  effect: string;
}

export function tolerates(toleration: V1Toleration, taint: NodeTaint): boolean {
  if (toleration.effect && toleration.effect !== taint.effect) return false;
  if (toleration.key && toleration.key !== taint.key) return false;
  return toleration.operator === 'Exists' || (toleration.value ?? '') === (taint.value ?? '');
}

export function untoleratedTaint(taints: NodeTaint[], tolerations: V1Toleration[]): NodeTaint | undefined {
  return taints.find(
    (taint) => taint.effect !== 'PreferNoSchedule' && !tolerations.some((toleration) => tolerates(toleration, taint)),
  );
}

/** A Service without a selector selects no pod. */
export function selectsPod(service: V1Service, pod: V1Pod): boolean {
  const selector = service.spec?.selector ?? {};
  if (namespaceOf(pod) !== namespaceOf(service) || Object.keys(selector).length === 0) return false;
  return hasLabels(pod.metadata?.labels ?? {}, selector);
}
