import type { KubernetesObject, V1Ingress, V1Service } from '@kubernetes/client-node';
import { regionOf } from '../../../gke/names.ts';
import { resource, SERVICES } from '../../../kube/resources.ts';
import type { ClusterRecord } from '../../../store/records.ts';
import { waitAtMost } from '../../../timing/waiting.ts';
import { isInternalService } from '../../../traffic/services.ts';
import { cloudName } from '../../../traffic/site.ts';
import type { ApiContext } from '../../api.ts';
import { computeLink } from '../../shared/identity.ts';
import { impliedIdentity, type ComputeResource } from '../vpc.ts';

interface Gateway extends KubernetesObject {
  spec: { gatewayClassName: string; listeners: { port: number; protocol: string }[] };
  status?: { addresses?: { value: string }[] };
}

const INGRESSES = resource<V1Ingress>('networking.k8s.io/v1', 'ingresses');
const GATEWAYS = resource<Gateway>('gateway.networking.k8s.io/v1', 'gateways');
const LIST_WAIT_MS = 5000;

/** By the class of an Ingress or a Gateway. */
const KINDS: Record<string, { scheme: string; isGlobal: boolean }> = {
  gce: { scheme: 'EXTERNAL', isGlobal: true },
  'gce-internal': { scheme: 'INTERNAL_MANAGED', isGlobal: false },
  'gke-l7-gxlb': { scheme: 'EXTERNAL', isGlobal: true },
  'gke-l7-global-external-managed': { scheme: 'EXTERNAL_MANAGED', isGlobal: true },
  'gke-l7-regional-external-managed': { scheme: 'EXTERNAL_MANAGED', isGlobal: false },
  'gke-l7-rilb': { scheme: 'INTERNAL_MANAGED', isGlobal: false },
};

export type ForwardingRule = ComputeResource & { IPAddress: string; subnetwork?: string };

interface Outline {
  name: string;
  address: string;
  scheme: string;
  isGlobal: boolean;
  /** The key under which its description names the object. */
  owner: string;
  /** `scope` is the path of its region, or of the project's global resources. */
  fields: (scope: string) => object;
}

function ruleOf(
  { key, cluster }: ClusterRecord,
  { metadata = {} }: KubernetesObject,
  outline: Outline,
): ForwardingRule {
  const { name, address, scheme, isGlobal, owner, fields } = outline;
  const scope = `projects/${key.project}/${isGlobal ? 'global' : `regions/${regionOf(key.location)}`}`;
  const { network = '', subnetwork = '' } = cluster.networkConfig ?? {};
  const rule = {
    ...impliedIdentity('compute#forwardingRule', `${scope}/forwardingRules/${name}`, name),
    creationTimestamp: String(metadata.creationTimestamp),
    description: JSON.stringify({ [owner]: `${metadata.namespace}/${metadata.name}` }),
    region: isGlobal ? undefined : computeLink(scope),
    IPAddress: address,
    IPProtocol: 'TCP',
    networkTier: 'PREMIUM',
    loadBalancingScheme: scheme,
    ...(scheme.startsWith('INTERNAL') && { network: computeLink(network), subnetwork: computeLink(subnetwork) }),
    ...fields(scope),
  };
  return rule;
}

function serviceOutlines({ metadata = {}, spec = {}, status }: V1Service): Outline[] {
  const address = status?.loadBalancer?.ingress?.[0]?.ip;
  if (spec.type !== 'LoadBalancer' || !address) return [];
  // Kubernetes' own rule for naming a cloud's load balancer.
  const name = `a${metadata.uid?.replaceAll('-', '')}`.slice(0, 32);
  const ports = spec.ports?.map(({ port }) => port) ?? [];
  const isInternal = isInternalService({ metadata, spec });
  const fields = (scope: string): object => ({
    IPProtocol: spec.ports?.[0]?.protocol ?? 'TCP',
    ...(isInternal
      ? { ports: ports.map(String), backendService: computeLink(`${scope}/backendServices/${name}`) }
      : {
          portRange: `${Math.min(...ports)}-${Math.max(...ports)}`,
          target: computeLink(`${scope}/targetPools/${name}`),
        }),
  });
  const scheme = isInternal ? 'INTERNAL' : 'EXTERNAL';
  return [{ name, address, scheme, isGlobal: false, owner: 'kubernetes.io/service-name', fields }];
}

function toProxy(port: number, protocol: string, proxy = ''): Outline['fields'] {
  const collection = protocol === 'HTTPS' ? 'targetHttpsProxies' : 'targetHttpProxies';
  return (scope) => ({ portRange: `${port}-${port}`, target: computeLink(`${scope}/${collection}/${proxy}`) });
}

/** Its annotations name its rules. */
function ingressOutlines({ metadata: { annotations = {} } = {}, status }: V1Ingress): Outline[] {
  const address = status?.loadBalancer?.ingress?.[0]?.ip;
  const kind = KINDS[annotations['kubernetes.io/ingress.class'] ?? 'gce'];
  const fronts = [
    { port: 80, protocol: 'HTTP', prefix: 'ingress.kubernetes.io/' },
    { port: 443, protocol: 'HTTPS', prefix: 'ingress.kubernetes.io/https-' },
  ];
  return fronts.flatMap(({ port, protocol, prefix }) => {
    const name = annotations[`${prefix}forwarding-rule`];
    const fields = toProxy(port, protocol, annotations[`${prefix}target-proxy`]);
    return name && address && kind ? { ...kind, name, address, owner: 'kubernetes.io/ingress-name', fields } : [];
  });
}

function gatewayOutlines(
  { metadata: { namespace = '', name = '' } = {}, spec, status }: Gateway,
  id: string,
): Outline[] {
  const [address, kind] = [status?.addresses?.[0]?.value, KINDS[spec.gatewayClassName]];
  if (!address || !kind) return [];
  const protocols = new Map(spec.listeners.map(({ port, protocol }) => [port, protocol]));
  return [...protocols].flatMap(([port, protocol]) => {
    const rule = cloudName(`gkegw1-${id.slice(0, 4)}`, [namespace, name, port]);
    const outline = { ...kind, name: rule, address, owner: 'k8sResource', fields: toProxy(port, protocol, rule) };
    return protocol.startsWith('HTTP') ? outline : [];
  });
}

/** Just after Drydock has started, the objects that the rules come from are still being listed. */
export async function awaitForwardingRules({ store, live, clock }: ApiContext): Promise<void> {
  const kinds = [SERVICES, INGRESSES, GATEWAYS];
  const synced = store.clusters.list().flatMap(({ id }) => live.get(id)?.caches.synced(kinds) ?? []);
  await waitAtMost(Promise.all(synced), LIST_WAIT_MS, clock);
}

/** Those of each Service, Ingress and Gateway that has its address, in the clusters that are running. */
export function listForwardingRules({ store, live }: ApiContext, project: string): ForwardingRule[] {
  return store.clusters.list(project).flatMap((record) => {
    const caches = live.get(record.id)?.caches;
    if (!caches) return [];
    const rules = <T extends KubernetesObject>(objects: T[], outlines: (object: T) => Outline[]): ForwardingRule[] =>
      objects.flatMap((object) => outlines(object).map((outline) => ruleOf(record, object, outline)));
    return [
      ...rules(caches.objects(SERVICES), serviceOutlines),
      ...rules(caches.objects(INGRESSES), ingressOutlines),
      ...rules(caches.objects(GATEWAYS), (gateway) => gatewayOutlines(gateway, record.id)),
    ];
  });
}
