import type { NodeConfig } from '../model.ts';
import { TAINT_EFFECTS } from '../node-identity.ts';
import { invalid, ledBy, type Problems } from '../problem.ts';

const MAX_RESOURCE_LABELS = 64;
export const RESOURCE_KEY = /^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$/u;
export const RESOURCE_VALUE = /^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$/u;
const RESOURCE_FORM = 'at most 63 lowercase letters, digits, underscores and hyphens';

const KUBERNETES_NAME = /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
const KUBERNETES_FORM = "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";

const KUBERNETES_OWN = /^([^/]*\.)?(kubernetes|k8s)\.io\//;
// The two corners of Kubernetes' domains that a kubelet may fill as it likes, and the one that GKE fills for it.
const POOL_MAY_SET = /^([^/]*\.)?(node|kubelet|node-restriction)\.kubernetes\.io\/(?!instance-type$)/;
const GKE_OWN = new Set([
  ...[
    'gke-nodepool',
    'gke-boot-disk',
    'gke-container-runtime',
    'gke-os-distribution',
    'gke-cpu-scaling-level',
    'gke-memory-gb-scaling-level',
    'gke-logging-variant',
    'gke-max-pods-per-node',
    'gke-provisioning',
    'gke-stack-type',
    'gke-spot',
    'gke-preemptible',
    'gke-accelerator',
    'machine-family',
    'private-node',
  ].map((name) => `cloud.google.com/${name}`),
  'topology.gke.io/zone',
]);

/** Google Cloud's labels, on a cluster or on a pool's machines. */
export function* resourceLabelProblems(field: string, labels: Record<string, string> = {}): Problems {
  const entries = Object.entries(labels);
  if (entries.length > MAX_RESOURCE_LABELS) yield invalid(field, `At most ${MAX_RESOURCE_LABELS} labels are allowed.`);
  for (const [key, value] of entries) {
    if (!RESOURCE_KEY.test(key))
      yield invalid(
        `${field}[${key}]`,
        `Label key "${key}" must start with a lowercase letter and have ${RESOURCE_FORM}.`,
      );
    else if (!RESOURCE_VALUE.test(value))
      yield invalid(`${field}[${key}]`, `Label value "${value}" must have ${RESOURCE_FORM}.`);
  }
}

function isQualifiedName(key: string): boolean {
  const slash = key.indexOf('/');
  const prefix = key.slice(0, slash);
  const prefixIsValid = slash < 0 || (prefix.length <= 253 && prefix.split('.').every((part) => DNS_LABEL.test(part)));
  return prefixIsValid && KUBERNETES_NAME.test(key.slice(slash + 1));
}

function* keyProblems(field: string, what: string, key: string): Problems {
  if (!isQualifiedName(key))
    yield invalid(field, `${what} key "${key}" must have ${KUBERNETES_FORM}, after an optional DNS prefix and '/'.`);
}

function* valueProblems(field: string, what: string, value: string): Problems {
  if (value !== '' && !KUBERNETES_NAME.test(value))
    yield invalid(field, `${what} value "${value}" must have ${KUBERNETES_FORM}.`);
}

export function* nodeLabelProblems(field: string, labels: Record<string, string> = {}): Problems {
  for (const [key, value] of Object.entries(labels)) {
    const at = `${field}[${key}]`;
    yield* keyProblems(at, 'Node label', key);
    for (const problem of valueProblems(at, 'Node label', value))
      yield ledBy(`Invalid field 'cluster.node_config.labels.value': "${value}".`, problem);
    if (GKE_OWN.has(key) || (KUBERNETES_OWN.test(key) && !POOL_MAY_SET.test(key)))
      yield invalid(at, `Node label "${key}" is managed by GKE or Kubernetes and cannot be set on a node pool.`);
  }
}

export function* taintProblems(field: string, taints: NodeConfig['taints'] = []): Problems {
  const seen = new Set<string>();
  for (const [index, { key = '', value = '', effect = 'EFFECT_UNSPECIFIED' }] of taints.entries()) {
    const at = `${field}[${index}]`;
    yield* keyProblems(`${at}.key`, 'Taint', key);
    yield* valueProblems(`${at}.value`, 'Taint', value);
    if (!Object.hasOwn(TAINT_EFFECTS, effect))
      yield invalid(`${at}.effect`, `Taint "${key}" needs an effect: ${Object.keys(TAINT_EFFECTS).join(', ')}.`);
    if (seen.has(`${key}:${effect}`))
      yield invalid(`${at}.key`, `Taint "${key}" appears twice with the effect ${effect}.`);
    seen.add(`${key}:${effect}`);
  }
}

export function* networkTagProblems(field: string, tags: readonly string[] = []): Problems {
  for (const tag of tags) {
    if (!/^[a-z]/.test(tag) || !DNS_LABEL.test(tag))
      yield invalid(
        field,
        `Network tag "${tag}" must have at most 63 lowercase letters, digits and hyphens, start with a letter and not end with a hyphen.`,
      );
  }
}
