import type {
  V1LabelSelector,
  V1NodeSelectorTerm,
  V1PodAffinityTerm,
  V1PodSpec,
  V1PodTemplateSpec,
  V1Toleration,
  V1TopologySpreadConstraint,
} from '@kubernetes/client-node';
import { runningContainers } from '../gke/objects.ts';
import { podRequest } from '../gke/pod-requests.ts';
import { narrowSelector, type Labels } from '../gke/selectors.ts';

/** By Kubernetes resource name: `cpu` in millicores, the others in whole units. */
export type Amounts = Record<string, number>;

export interface HostPort {
  ip: string;
  protocol: string;
  port: number;
}

export interface AffinityTerm {
  topologyKey: string;
  selector: V1LabelSelector | undefined;
  namespaces: string[];
  namespaceSelector: V1LabelSelector | undefined;
}

/** What a pod's claims ask of its node. */
export interface VolumeNeeds {
  /** The node matches one term of each list. */
  affinities: V1NodeSelectorTerm[][];
  /** Its `ReadWriteOncePod` claims, as `namespace/name`. */
  exclusive: string[];
  /** The scheduler's reason when no node could do, such as a missing claim. */
  problem?: string;
}

/** A pod, reduced to what decides where it can run. */
export interface SimPod {
  namespace: string;
  name: string;
  labels: Labels;
  requests: Amounts;
  hostPorts: HostPort[];
  nodeSelector: Labels;
  nodeAffinity: V1NodeSelectorTerm[] | undefined;
  tolerations: V1Toleration[];
  affinity: AffinityTerm[];
  antiAffinity: AffinityTerm[];
  spread: V1TopologySpreadConstraint[];
  volumes: VolumeNeeds;
  /** It belongs to its node, and is never placed or moved. */
  daemon: boolean;
  /** It holds its resources, but no longer counts for topology spread. */
  terminating: boolean;
}

const CORE_RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];

function requestsOf(spec: V1PodSpec): Amounts {
  const named = [...spec.containers, ...(spec.initContainers ?? [])].flatMap(({ resources }) =>
    Object.keys({ ...resources?.limits, ...resources?.requests }),
  );
  return Object.fromEntries([...new Set([...CORE_RESOURCES, ...named])].map((name) => [name, podRequest(spec, name)]));
}

function hostPortsOf(spec: V1PodSpec): HostPort[] {
  return runningContainers(spec)
    .flatMap((container) => container.ports ?? [])
    .flatMap(({ hostPort, containerPort, hostIP, protocol }) => {
      const port = hostPort || (spec.hostNetwork ? containerPort : 0);
      return port ? [{ ip: hostIP || '0.0.0.0', protocol: protocol ?? 'TCP', port }] : [];
    });
}

function affinityTerm(term: V1PodAffinityTerm, namespace: string, labels: Labels): AffinityTerm {
  const matching = narrowSelector(term.labelSelector, labels, term.matchLabelKeys, 'In');
  const listed = term.namespaces ?? [];
  return {
    topologyKey: term.topologyKey,
    selector: narrowSelector(matching, labels, term.mismatchLabelKeys, 'NotIn'),
    namespaces: listed.length > 0 || term.namespaceSelector ? listed : [namespace],
    namespaceSelector: term.namespaceSelector,
  };
}

/** Takes a Pod, or a workload's pod template that has been given a name and a namespace. */
export function simPod(pod: V1PodTemplateSpec, volumes: VolumeNeeds = { affinities: [], exclusive: [] }): SimPod {
  const spec = pod.spec ?? { containers: [] };
  const namespace = pod.metadata?.namespace ?? 'default';
  const labels = pod.metadata?.labels ?? {};
  const { nodeAffinity, podAffinity, podAntiAffinity } = spec.affinity ?? {};
  const terms = (required?: V1PodAffinityTerm[]): AffinityTerm[] =>
    (required ?? []).map((term) => affinityTerm(term, namespace, labels));
  return {
    namespace,
    name: pod.metadata?.name ?? '',
    labels,
    requests: requestsOf(spec),
    hostPorts: hostPortsOf(spec),
    nodeSelector: spec.nodeSelector ?? {},
    nodeAffinity: nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms,
    tolerations: spec.tolerations ?? [],
    affinity: terms(podAffinity?.requiredDuringSchedulingIgnoredDuringExecution),
    antiAffinity: terms(podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution),
    spread: (spec.topologySpreadConstraints ?? [])
      .filter((rule) => rule.whenUnsatisfiable === 'DoNotSchedule')
      .map((rule) => ({
        ...rule,
        labelSelector: narrowSelector(rule.labelSelector, labels, rule.matchLabelKeys, 'In'),
      })),
    volumes,
    daemon: pod.metadata?.ownerReferences?.some((owner) => owner.controller && owner.kind === 'DaemonSet') ?? false,
    terminating: Boolean(pod.metadata?.deletionTimestamp),
  };
}

/** The pod that a DaemonSet's template puts on each node. */
export function daemonPod(template: V1PodTemplateSpec): SimPod {
  return { ...simPod(template), daemon: true };
}

/** Small pods then fill the gaps that large ones leave. Equal pods keep their order. */
export function largestFirst<Pod extends SimPod>(pods: readonly Pod[]): Pod[] {
  // A general-purpose machine has 4 GiB for each vCPU.
  const size = ({ requests }: SimPod): number => (requests.cpu ?? 0) / 1000 + (requests.memory ?? 0) / 2 ** 32;
  return pods.toSorted((a, b) => size(b) - size(a));
}
