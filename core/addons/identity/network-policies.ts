// A policy that lets pods reach the metadata server or Google's APIs on GKE names addresses that are not the agent's.
// Each such policy gets a companion that lets the same pods reach the agent.
import type { V1NetworkPolicy, V1NetworkPolicyEgressRule } from '@kubernetes/client-node';
import ipaddr from 'ipaddr.js';
import { canonicalJson } from '../../gke/digest.ts';
import { ignoreStatus } from '../../kube/api.ts';
import { collectionPath, objectPath, resource } from '../../kube/resources.ts';
import { LINK_LOCAL_METADATA } from '../../protocol/metadata.ts';
import { reconcileEach } from '../../timing/each.ts';
import type { Context } from './callers.ts';
import type { IdentityConfig } from './config.ts';

const API_VERSION = 'networking.k8s.io/v1';
const POLICIES = resource<V1NetworkPolicy>(API_VERSION, 'networkpolicies');
const COMPANION_OF = 'drydock/companion-of';

type Place = [address: string, port: number];

const ON_THE_NODE: Place = [LINK_LOCAL_METADATA, 80];
/** Without Dataplane V2, a policy sees the call after it was redirected to GKE's metadata server. */
const REDIRECTED: Place = ['169.254.169.252', 988];
/** restricted.googleapis.com and private.googleapis.com. A rule for all public addresses has them too. */
const GOOGLE_APIS: Place[] = [
  ['199.36.153.4', 443],
  ['199.36.153.8', 443],
];

function holds(cidr: string, address: string): boolean {
  return ipaddr.IPv4.isValidCIDR(cidr) && ipaddr.IPv4.parse(address).match(ipaddr.IPv4.parseCIDR(cidr));
}

function allows({ to = [], ports = [] }: V1NetworkPolicyEgressRule, [address, number]: Place): boolean {
  const reaches = to.some(
    ({ ipBlock }) => ipBlock && holds(ipBlock.cidr, address) && !ipBlock.except?.some((cidr) => holds(cidr, address)),
  );
  const opens = ports.some(
    ({ protocol = 'TCP', port, endPort }) =>
      protocol === 'TCP' && (port === undefined || (Number(port) <= number && number <= (endPort ?? Number(port)))),
  );
  return (to.length === 0 || reaches) && (ports.length === 0 || opens);
}

export function companionOf({ metadata, spec }: V1NetworkPolicy, config: IdentityConfig): V1NetworkPolicy | undefined {
  const { name = '', namespace, uid = '', labels, deletionTimestamp } = metadata ?? {};
  if (labels?.[COMPANION_OF] || deletionTimestamp || !spec?.policyTypes?.includes('Egress')) return undefined;
  const allowed = (place: Place): boolean => spec.egress?.some((rule) => allows(rule, place)) ?? false;
  const ports = [
    ...(allowed(config.dataplane === 'v2' ? ON_THE_NODE : REDIRECTED) ? [80] : []),
    ...(config.google && GOOGLE_APIS.some(allowed) ? [443] : []),
  ].filter((port) => !allowed([config.agentAddress, port]));
  if (ports.length === 0) return undefined;
  const to = [{ ipBlock: { cidr: `${config.agentAddress}/32` } }];
  return {
    apiVersion: API_VERSION,
    kind: 'NetworkPolicy',
    metadata: {
      name: `drydock-${name.slice(0, 200).replace(/\W+$/, '')}-${uid.slice(0, 5)}`,
      namespace,
      labels: { [COMPANION_OF]: uid },
      ownerReferences: [{ apiVersion: API_VERSION, kind: 'NetworkPolicy', name, uid }],
    },
    spec: {
      podSelector: spec.podSelector,
      policyTypes: ['Egress'],
      egress: [{ to, ports: ports.map((port) => ({ protocol: 'TCP', port })) }],
    },
  };
}

export function keepCompanions(context: Context): void {
  const { kube, config } = context;
  const byPath = (all: V1NetworkPolicy[]): Map<string, V1NetworkPolicy> =>
    new Map(all.map((each) => [objectPath(POLICIES, each), each]));
  context.watch([POLICIES], async () => {
    const policies = context.objects(POLICIES);
    const present = byPath(policies.filter(({ metadata }) => metadata?.labels?.[COMPANION_OF]));
    const wanted = byPath(policies.flatMap((policy) => companionOf(policy, config) ?? []));
    await reconcileEach([...new Set([...present.keys(), ...wanted.keys()])], async (path) => {
      const [is, should] = [present.get(path), wanted.get(path)];
      if (!should) await kube.delete(path).catch(ignoreStatus(404));
      else if (!is)
        await kube.create(collectionPath(POLICIES, should.metadata?.namespace), should).catch(ignoreStatus(409));
      else if (canonicalJson(is.spec) !== canonicalJson(should.spec)) await kube.replace(path, should);
    });
  });
}
