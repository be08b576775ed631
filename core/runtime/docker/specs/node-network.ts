// Steps of a node's start script. Like the others, they may use only the tools that the k3s image has.
import { isIPv4 } from 'node:net';
import { overlaps, parseCidr } from '../../../gke/cidr.ts';
import type { ClusterSpec, NodeSpec } from '../../runtime.ts';
import { K3S_DIR, yamlText, type Files } from './plan.ts';

/** The setting podResolvers, as a resolv.conf. Empty when it is unset. */
export const CHOSEN_RESOLVERS = '/etc/drydock/pod-resolvers.conf';
/** What the kubelet reads for each new pod. Only a start writes it. */
export const POD_RESOLV_CONF = '/run/drydock/resolv.conf';
/** The routes to components' further addresses. It is in a volume, so that they are back at each start. */
export const COMPONENT_ROUTES_SCRIPT = `${K3S_DIR}/drydock-routes.sh`;
/** The rules that lead to other clusters' components, kept in the same way. */
export const VISITORS_SCRIPT = `${K3S_DIR}/drydock-visitors.sh`;

const DOCKER_RESOLVER = '127.0.0.11';
/** The same address, as /proc/net/udp and /proc/net/tcp spell it on x86-64 and Arm. */
const DOCKER_RESOLVER_HEX = '0B00007F';

/** One program takes them all, and all at once. A chain that is declared starts empty. */
function natRules(...lines: string[]): string {
  return ['iptables-restore -w --noflush <<END', '*nat', ...lines, 'COMMIT', 'END'].join('\n');
}

export const ROUTES_STEP = `
# Pods answer a load balancer at an address of Google's, which would otherwise lead out of the cluster.
[ ! -f ${COMPONENT_ROUTES_SCRIPT} ] || sh ${COMPONENT_ROUTES_SCRIPT} || echo "drydock: a load balancer has no route" >&2
[ ! -f ${VISITORS_SCRIPT} ] || sh -e ${VISITORS_SCRIPT} || echo "drydock: other clusters are out of reach" >&2`;

/**
 * Sends what is meant for each address to a visitor's address on this network. A route would not do, since Docker
 * drops packets that are meant for a container's address on another network.
 */
export function visitorsScript(forwards: Record<string, string>): string {
  const rules = Object.entries(forwards).map(([address, to]) => {
    if (!isIPv4(address) || !isIPv4(to)) throw new Error(`"${address}" cannot be sent to "${to}".`);
    return `-A DRYDOCK-VPC -d ${address}/32 -j DNAT --to-destination ${to}`;
  });
  return `${natRules(':DRYDOCK-VPC - [0:0]', ...rules)}
for chain in PREROUTING OUTPUT; do
  iptables -w -t nat -C $chain -j DRYDOCK-VPC 2>/dev/null || iptables -w -t nat -A $chain -j DRYDOCK-VPC
done
`;
}

/** Leaves the flags that k3s needs in `$@`. */
export const BRIDGE_STEP = `
# Without br_netfilter, a pod gets no answer from a Service whose backend is on its own node. The image has no modules
# to load, but the kernel loads this one by itself when it first sees a physdev rule.
filter=/proc/sys/net/bridge/bridge-nf-call-iptables
rule="FORWARD -m physdev --physdev-is-bridged"
[ -e $filter ] || { iptables -w -A $rule && iptables -w -D $rule; } || true
if [ ! -e $filter ]; then
  echo "drydock: the kernel has no br_netfilter, so Services hide their clients' addresses" >&2
  set -- "$@" --kube-proxy-arg=masquerade-all=true
fi`;

/** `address` is where pods find the resolver. Nothing listens there: the node redirects what is sent to it. */
export function resolverStep(address: string): string {
  return `
# Docker's resolver listens on the node's loopback, which pods cannot reach, so k3s would give them 8.8.8.8.
# Its ports are read from its sockets, as its own rules may be in nftables or in either kind of iptables.
resolver_port() { awk '$2 ~ /^${DOCKER_RESOLVER_HEX}:/ && $3 == "00000000:0000" { print substr($2, 10); exit }' /proc/net/$1; }
redirect_dns() {
  udp=$(resolver_port udp) tcp=$(resolver_port tcp)
  [ -n "$udp" ] && [ -n "$tcp" ] || return 1
${natRules(
  ':DRYDOCK-DNS - [0:0]',
  ...['udp', 'tcp'].map(
    (name) => `-A DRYDOCK-DNS -p ${name} --dport 53 -j DNAT --to-destination ${DOCKER_RESOLVER}:$((0x$${name}))`,
  ),
)}
}
if [ -s ${CHOSEN_RESOLVERS} ]; then
  cat ${CHOSEN_RESOLVERS} >${POD_RESOLV_CONF}
elif grep -qxF 'nameserver ${DOCKER_RESOLVER}' /etc/resolv.conf; then
  # Without the host's search domains: a pod would try them first, and some networks answer for any name in theirs.
  echo 'nameserver ${address}' >${POD_RESOLV_CONF}
  echo 1 >/proc/sys/net/ipv4/conf/all/route_localnet
${natRules(':DRYDOCK-DNS - [0:0]', ...['PREROUTING', 'OUTPUT'].map((chain) => `-A ${chain} -d ${address} -j DRYDOCK-DNS`))}
  redirect_dns || udp=none
  # With live-restore, an engine that restarts keeps the node and picks new ports.
  (while sleep 10; do grep -q " ${DOCKER_RESOLVER_HEX}:$udp " /proc/net/udp || redirect_dns || udp=none; done &)
else
  # Podman's resolver has an address that pods can reach.
  cat /etc/resolv.conf >${POD_RESOLV_CONF}
fi`;
}

/** Ahead of flannel's rule, which hides a pod's address from all that is outside the pod range. */
export function sourceStep(agent: string): string {
  return `
# The cluster agent tells pods apart by their addresses, and so do the pods of a pool that has a range of its own.
${natRules(`-A POSTROUTING -d ${agent} -j ACCEPT`, '-A POSTROUTING -o flannel.1 -j ACCEPT')}`;
}

const FLANNEL_CONFIG = '/etc/drydock/flannel.json';

/** flannel refuses a node whose block is outside its network, so such a node is given its own block as the network. */
export function outsideRange(
  { placement }: ClusterSpec,
  { podCidr }: NodeSpec,
): { config: object; files: Files } | undefined {
  const [block, range] = [parseCidr(podCidr), parseCidr(placement.ranges?.pods)];
  if (!block || !range || overlaps(block, range)) return undefined;
  return {
    config: { 'flannel-conf': FLANNEL_CONFIG },
    files: { [FLANNEL_CONFIG]: yamlText({ Network: podCidr, EnableIPv4: true, Backend: { Type: 'vxlan' } }) },
  };
}
