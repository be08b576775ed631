import type { KubernetesObject, V1Ingress, V1Namespace, V1Pod, V1Secret, V1Service } from '@kubernetes/client-node';
import { byNamespacedName, namespacedName } from '../gke/objects.ts';
import { selectsPod } from '../gke/selectors.ts';

/** An object of a custom kind. Its `spec` is read through a schema, since a CRD's own may let anything in. */
export interface Custom extends KubernetesObject {
  spec?: unknown;
  status?: unknown;
}

export interface Kinds {
  Ingress: V1Ingress;
  Service: V1Service;
  Pod: V1Pod;
  Secret: V1Secret;
  Namespace: V1Namespace;
  BackendConfig: Custom;
  FrontendConfig: Custom;
  ManagedCertificate: Custom;
  ServiceNetworkEndpointGroup: Custom;
  Gateway: Custom;
  HTTPRoute: Custom;
  ReferenceGrant: Custom;
  HealthCheckPolicy: Custom;
  GCPBackendPolicy: Custom;
  GCPGatewayPolicy: Custom;
}

export type Kind = keyof Kinds;

export const GATEWAY_GROUP = 'gateway.networking.k8s.io';

export const KINDS: Record<Kind, { apiVersion: string; plural: string }> = {
  Ingress: { apiVersion: 'networking.k8s.io/v1', plural: 'ingresses' },
  Service: { apiVersion: 'v1', plural: 'services' },
  Pod: { apiVersion: 'v1', plural: 'pods' },
  Secret: { apiVersion: 'v1', plural: 'secrets' },
  Namespace: { apiVersion: 'v1', plural: 'namespaces' },
  BackendConfig: { apiVersion: 'cloud.google.com/v1', plural: 'backendconfigs' },
  FrontendConfig: { apiVersion: 'networking.gke.io/v1beta1', plural: 'frontendconfigs' },
  ManagedCertificate: { apiVersion: 'networking.gke.io/v1', plural: 'managedcertificates' },
  ServiceNetworkEndpointGroup: { apiVersion: 'networking.gke.io/v1beta1', plural: 'servicenetworkendpointgroups' },
  Gateway: { apiVersion: `${GATEWAY_GROUP}/v1`, plural: 'gateways' },
  HTTPRoute: { apiVersion: `${GATEWAY_GROUP}/v1`, plural: 'httproutes' },
  ReferenceGrant: { apiVersion: `${GATEWAY_GROUP}/v1beta1`, plural: 'referencegrants' },
  HealthCheckPolicy: { apiVersion: 'networking.gke.io/v1', plural: 'healthcheckpolicies' },
  GCPBackendPolicy: { apiVersion: 'networking.gke.io/v1', plural: 'gcpbackendpolicies' },
  GCPGatewayPolicy: { apiVersion: 'networking.gke.io/v1', plural: 'gcpgatewaypolicies' },
};

/** The items of a comma list in an annotation. */
export function listIn(text = ''): string[] {
  return text.split(',').flatMap((item) => item.trim() || []);
}

function olderFirst(a: KubernetesObject, b: KubernetesObject): number {
  const rank = (object: KubernetesObject): string =>
    `${String(object.metadata?.creationTimestamp)} ${namespacedName(object)}`;
  return rank(a) < rank(b) ? -1 : 1;
}

/** The objects of a cluster, or of a set of manifests, at one moment. A kind is listed when it is first asked for. */
export class Inventory {
  readonly #list: (kind: Kind) => KubernetesObject[];
  readonly #kinds = new Map<Kind, Map<string, KubernetesObject>>();
  readonly #selected = new Map<V1Service, V1Pod[]>();

  constructor(list: (kind: Kind) => KubernetesObject[]) {
    this.#list = list;
  }

  /** Oldest first, and then by name, which is how conflicts are settled. */
  all<K extends Kind>(kind: K): Kinds[K][] {
    return [...this.#index(kind).values()].sort(olderFirst) as Kinds[K][];
  }

  get<K extends Kind>(kind: K, namespace: string, name: string): Kinds[K] | undefined {
    return this.#index(kind).get(`${namespace}/${name}`) as Kinds[K] | undefined;
  }

  /** Oldest first. */
  podsOf(service: V1Service): V1Pod[] {
    const selects = (pod: V1Pod): boolean => selectsPod(service, pod);
    const pods = this.#selected.get(service) ?? ([...this.#index('Pod').values()] as V1Pod[]).filter(selects);
    this.#selected.set(service, pods);
    return pods.sort(olderFirst);
  }

  #index(kind: Kind): Map<string, KubernetesObject> {
    const index = this.#kinds.get(kind) ?? byNamespacedName(this.#list(kind));
    this.#kinds.set(kind, index);
    return index;
  }
}
