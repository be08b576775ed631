import { CORDON, selects, type SimNode } from './node.ts';
import type { HostPort, SimPod } from './pod.ts';
import { matchesTerms, untoleratedTaint } from '../gke/selectors.ts';

/** Gives the scheduler's reasons against a node, or none when the pod may go there. */
export type Filter = (node: SimNode) => string[];

function clash(a: HostPort, b: HostPort): boolean {
  return a.port === b.port && a.protocol === b.protocol && (a.ip === b.ip || a.ip === '0.0.0.0' || b.ip === '0.0.0.0');
}

function portTaken(port: HostPort, node: SimNode): boolean {
  return node.pods.some((other) => other.hostPorts.some((taken) => clash(port, taken)));
}

function lacks(node: SimNode, name: string, amount = 0): boolean {
  return amount > 0 && amount > (node.allocatable[name] ?? 0) - (node.requested[name] ?? 0);
}

function isFull(node: SimNode): boolean {
  return node.pods.length >= (node.allocatable.pods ?? 0);
}

/** Rules out most nodes of a busy cluster at little cost, where no reason is wanted. */
export function plainlyTooSmall({ requests }: SimPod, node: SimNode): boolean {
  return lacks(node, 'cpu', requests.cpu) || lacks(node, 'memory', requests.memory) || isFull(node);
}

function shortages({ requests }: SimPod, node: SimNode): string[] {
  const short = Object.keys(requests).filter((name) => lacks(node, name, requests[name]));
  return [...(isFull(node) ? ['Too many pods'] : []), ...short.map((name) => `Insufficient ${name}`)];
}

/** The checks that need only the node itself, in the scheduler's order. */
export function nodeMisfits(pod: SimPod, node: SimNode): string[] {
  if (pod.volumes.problem) return [pod.volumes.problem];
  if (node.cordoned && untoleratedTaint([CORDON], pod.tolerations)) return ['node(s) were unschedulable'];
  const taint = untoleratedTaint(node.taints, pod.tolerations);
  if (taint) return [`node(s) had untolerated taint {${taint.key}: ${taint.value ?? ''}}`];
  if (!selects(pod, node)) return ["node(s) didn't match Pod's node affinity/selector"];
  if (pod.hostPorts.some((port) => portTaken(port, node))) {
    return ["node(s) didn't have free ports for the requested pod ports"];
  }
  const short = shortages(pod, node);
  if (short.length > 0) return short;
  const reachesVolumes = pod.volumes.affinities.every((terms) => matchesTerms(node, terms));
  return reachesVolumes ? [] : ["node(s) didn't match PersistentVolume's node affinity"];
}
