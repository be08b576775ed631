// The traps of Ingress and Gateway that a set of manifests reveals.
import type { KubernetesObject, V1Pod, V1Service } from '@kubernetes/client-node';
import { namespacedName } from '../gke/objects.ts';
import { Inventory, KINDS, type Kind } from '../traffic/inventory.ts';
import { NEG, NEG_FOR_INGRESS } from '../traffic/neg-names.ts';
import { type Advised, adviceIn, reviewTraffic } from '../traffic/review.ts';
import { adviceText, type Site } from '../traffic/site.ts';
import type { Manifest } from './manifests/index.ts';
import { namespaceOf } from './scope.ts';
import { groupKind, workloadOf } from './workload.ts';

const KIND_NAMES = new Map(
  Object.entries(KINDS).map(([kind, { apiVersion }]) => [groupKind({ apiVersion, kind }), kind as Kind]),
);
export const ADVISED_KINDS: string[] = [
  'Ingress',
  'ManagedCertificate',
  'Gateway',
  'HTTPRoute',
  'HealthCheckPolicy',
  'GCPBackendPolicy',
  'GCPGatewayPolicy',
];

interface Kept {
  kind: Kind;
  file: string;
  object: KubernetesObject;
}

/** A null in a manifest stands for a field that is not there. */
function withoutNulls<T>(value: T): T {
  return JSON.parse(JSON.stringify(value), (_key, item: unknown) => item ?? undefined) as T;
}

/** As little as the advice needs, since the input can be large. */
function podOf(object: KubernetesObject): V1Pod | undefined {
  const workload = workloadOf(object);
  if (!workload?.podMetadata?.labels) return undefined;
  const containers = workload.spec.containers.map(({ name, ports, readinessProbe, lifecycle }) => ({
    name,
    ports,
    readinessProbe,
    lifecycle,
  }));
  return {
    metadata: { name: `${workload.kind}/${workload.name}`, labels: workload.podMetadata.labels },
    spec: { containers },
  };
}

/** As a cluster with GKE's defaults would store it. */
function admitted(service: V1Service): V1Service {
  if ((service.spec?.type ?? 'ClusterIP') !== 'ClusterIP') return service;
  return {
    ...service,
    metadata: { ...service.metadata, annotations: { [NEG]: NEG_FOR_INGRESS, ...service.metadata?.annotations } },
  };
}

function siteOf(kept: Kept[]): Site {
  const byKind = Map.groupBy(kept, ({ kind }) => kind);
  // What a manifest cannot show counts as being there.
  const certificate = { chain: '', key: '' };
  return {
    objects: new Inventory((kind) => byKind.get(kind)?.map(({ object }) => object) ?? []),
    clusterId: '',
    project: '',
    region: '',
    network: '',
    compute: { addresses: [], hasProxyOnlySubnet: true, sslPolicies: [], securityPolicies: [] },
    createdCheck: () => undefined,
    certificateIn: () => certificate,
    issued: () => certificate,
  };
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Give it every manifest, and then ask it about each. */
export class TrafficAdvice {
  readonly #kept: Kept[] = [];
  readonly #copies = new WeakMap<KubernetesObject, Kept>();
  #last: { view: string; advised: Map<KubernetesObject, Advised[]> } | undefined;
  #hasTwins: boolean | undefined;

  /** Returns whether there may be advice on it. */
  add({ object, file }: Manifest): boolean {
    const pod = podOf(object);
    const kind = pod ? 'Pod' : KIND_NAMES.get(groupKind(object));
    if (!kind) return false;
    const copy = withoutNulls(pod ?? (kind === 'Secret' ? { metadata: { name: object.metadata?.name } } : object));
    copy.metadata = { ...copy.metadata, namespace: namespaceOf(object) };
    const kept = { kind, file, object: kind === 'Service' ? admitted(copy) : copy };
    this.#kept.push(kept);
    if (ADVISED_KINDS.includes(kind)) this.#copies.set(object, kept);
    return ADVISED_KINDS.includes(kind);
  }

  warningsFor(object: KubernetesObject): string[] {
    const kept = this.#copies.get(object);
    if (!kept) return [];
    const advice = this.#review(kept.file).get(kept.object) ?? [];
    return [...new Set(advice.map((each) => adviceText(each.advice)))];
  }

  /** Where names repeat, as in a folder with an overlay for each stage, the object nearest to `file` counts. */
  #review(file: string): Map<KubernetesObject, Advised[]> {
    this.#hasTwins ??=
      new Set(this.#kept.map(({ kind, object }) => `${kind} ${namespacedName(object)}`)).size < this.#kept.length;
    const view = this.#hasTwins ? file : '';
    if (this.#last?.view !== view) {
      const nearestLast = this.#kept.toSorted((a, b) => sharedLength(a.file, view) - sharedLength(b.file, view));
      const advised = adviceIn(reviewTraffic(siteOf(nearestLast))).filter(({ advice }) => advice.only !== 'cluster');
      this.#last = { view, advised: Map.groupBy(advised, ({ object }) => object) };
    }
    return this.#last.advised;
  }
}
