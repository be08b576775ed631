// What a translation needs besides Kubernetes objects, and what it says besides a load balancer.
import type { KubernetesObject, V1Secret } from '@kubernetes/client-node';
import { shortHash } from '../gke/digest.ts';
import { nameOf, namespaceOf } from '../gke/objects.ts';
import type { Inventory } from './inventory.ts';
import type { Certificate, ComputeResources, HealthCheck, Owner } from './model.ts';

export interface Site {
  objects: Inventory;
  clusterId: string;
  project: string;
  region: string;
  /** The cluster's VPC network. */
  network: string;
  compute: ComputeResources;
  /** The health check that a backend already has. */
  createdCheck(backend: string): HealthCheck | undefined;
  /** Undefined unless it holds a certificate with its key. */
  certificateIn(secret: V1Secret): Certificate | undefined;
  /** From the installation's own authority. Undefined while it is being signed. */
  issued(name: string, domains: string[]): Certificate | undefined;
}

/** What Drydock adds to GKE's words. */
export interface Advice {
  /** The reason of its event. */
  reason: string;
  cause: string;
  fix: string;
  /** Nothing fails here because of it. */
  harmless?: true;
  /**
   * `cluster` depends on what a set of manifests may leave out, so only a cluster gives it. `manifests` is a risk that a
   * cluster tells of only once it has come true.
   */
  only?: 'cluster' | 'manifests';
}

export function adviceText({ cause, fix }: Advice): string {
  return `${cause} Fix: ${fix}`;
}

/** What GKE will not load, in GKE's words. */
export class Refusal extends Error {
  readonly advice: Advice;

  constructor(message: string, advice: Advice) {
    super(message);
    this.advice = advice;
  }
}

/** Gives a refusal to `refused` in the place of throwing it, so that a translation finds the others too. */
export function attempt<T>(work: () => T, refused: (refusal: Refusal) => void): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refused(error);
    return undefined;
  }
}

export function missing(kind: string, key: string): Advice {
  const fix = 'Create it, or correct the name.';
  return { reason: 'MissingObject', cause: `There is no ${kind} ${key}.`, fix, only: 'cluster' };
}

export function ownerOf(kind: Owner['kind'], object: KubernetesObject): Owner {
  return { kind, namespace: namespaceOf(object), name: nameOf(object), uid: object.metadata?.uid ?? '' };
}

/** A Compute resource's name. Its parts are cut to fit 63 characters, and a hash keeps it unique. */
export function cloudName(prefix: string, parts: (string | number)[]): string {
  const room = 63 - prefix.length - 10;
  const middle = parts.join('-').replaceAll('.', '-').slice(0, room);
  return `${prefix}-${middle}-${shortHash(`${prefix}/${parts.join('/')}`)}`;
}
