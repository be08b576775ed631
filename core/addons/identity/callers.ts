// Finds out which pod or node is calling: by its address, or by a token that Kubernetes gave a node's plugin for it.
import type { V1Node, V1Pod, V1ServiceAccount, V1TokenReview } from '@kubernetes/client-node';
import ipaddr from 'ipaddr.js';
import type { AgentContext } from '../../agent/addon.ts';
import { internalIpOf, isFinished } from '../../gke/objects.ts';
import {
  accountOfPod,
  holderOf,
  nodeIdentity,
  podIdentity,
  workloadIdentity,
  type PodIdentity,
} from '../../identity/pods.ts';
import { NODES, PODS, SERVICE_ACCOUNTS } from '../../kube/resources.ts';
import { poll } from '../../timing/waiting.ts';
import type { IdentityConfig } from './config.ts';
import { workloadPoolOf } from '../../gke/names.ts';

/** A container starts a moment before its kubelet reports the pod's address. */
const PATIENCE_MS = 15_000;
const LOOK_EVERY_MS = 20;

export interface Context extends AgentContext<IdentityConfig> {
  /** Until when IAM's last yes to one workload acting as one account counts. A change to IAM replaces the map. */
  allowed: Map<string, number>;
}

export interface Caller {
  identity: PodIdentity;
  /** For a workload. */
  account?: V1ServiceAccount;
}

function soon<T>(find: () => T | undefined): Promise<T | undefined> {
  const found = find();
  if (found) return Promise.resolve(found);
  return poll(async () => find(), AbortSignal.timeout(PATIENCE_MS), LOOK_EVERY_MS).catch(() => undefined);
}

function hasPodAt({ spec }: V1Node, address: string): boolean {
  return spec?.podCIDR !== undefined && ipaddr.IPv4.parse(address).match(ipaddr.IPv4.parseCIDR(spec.podCIDR));
}

/** The node that has this address itself, or among its pods'. */
export function nodeAt(context: Context, address: string): Promise<V1Node | undefined> {
  return soon(() => context.objects(NODES).find((node) => internalIpOf(node) === address || hasPodAt(node, address)));
}

function podAt(context: Context, node: V1Node, address: string): V1Pod | undefined {
  const [pod, ...others] = context
    .objects(PODS)
    .filter(({ status, spec }) => status?.podIP === address && spec?.nodeName === node.metadata?.name)
    .filter((each) => !isFinished(each));
  // With two, one's status is out of date, and nothing says which.
  return others.length === 0 ? pod : undefined;
}

/** Undefined for a node, and so for a pod on its network. */
export async function callingPod(context: Context, address: string): Promise<V1Pod | undefined> {
  const node = await nodeAt(context, address);
  return node && internalIpOf(node) !== address ? soon(() => podAt(context, node, address)) : undefined;
}

export async function callerAt(context: Context, address: string): Promise<Caller | undefined> {
  const { metadata } = (await nodeAt(context, address)) ?? {};
  if (!metadata) return undefined;
  return soon((): Caller | undefined => {
    const node = context.objects(NODES).find((each) => each.metadata?.name === metadata.name);
    if (!node) return undefined;
    if (internalIpOf(node) === address) {
      const identity = nodeIdentity(node);
      return identity && { identity };
    }
    const accounts = context.objects(SERVICE_ACCOUNTS);
    const pod = podAt(context, node, address);
    const identity = pod && podIdentity(context.config.key, pod, node, accounts);
    return identity && { identity, account: accountOfPod(pod, accounts) };
  });
}

/** Undefined unless the token is a service account's, for the project's workload pool. */
export async function callerWith(context: Context, token: string): Promise<Caller | undefined> {
  const { key } = context.config;
  const audience = workloadPoolOf(key.project);
  const { status } = await context.kube.create<V1TokenReview>('/apis/authentication.k8s.io/v1/tokenreviews', {
    spec: { token, audiences: [audience] },
  });
  const { uid, extra } = status?.user ?? {};
  if (!status?.authenticated || !status.audiences?.includes(audience)) return undefined;
  const account = await soon(() => context.objects(SERVICE_ACCOUNTS).find(({ metadata }) => metadata?.uid === uid));
  if (!account) return undefined;
  const metadata = {
    namespace: account.metadata?.namespace,
    name: extra?.['authentication.kubernetes.io/pod-name']?.[0],
  };
  return { identity: workloadIdentity(key, account, holderOf(key, { metadata })), account };
}
