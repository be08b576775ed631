import type { KubernetesObject } from '@kubernetes/client-node';
import type { ApplyResult } from '../protocol/live.ts';

/** A refusal from a cluster's API server. */
export class KubernetesError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.name = 'KubernetesError';
    this.status = status;
  }
}

/** For `catch`: lets the given HTTP statuses pass, and throws everything else. */
export function ignoreStatus(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof KubernetesError && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

/** A collection kept current by a watch. */
export interface Informer<T> {
  /** Resolves after the first list, or once the signal has aborted. A kind that is not served is listed as empty. */
  readonly synced: Promise<void>;
  list(): T[];
}

/**
 * One cluster's API, as one identity. Paths are the API server's own; objects are plain JSON, times as strings.
 * A request that met a slow or overloaded server is sent again where that is safe.
 */
export interface KubernetesApi {
  /** Asks once, whatever the answer. `except` names checks of /readyz that need not hold. */
  isReady(except?: string[]): Promise<boolean>;
  get<T>(path: string): Promise<T>;
  text(path: string): Promise<string>;
  create<T>(path: string, body: object): Promise<T>;
  replace<T>(path: string, body: object): Promise<T>;
  /** A JSON merge patch. */
  patch<T>(path: string, body: object): Promise<T>;
  delete(path: string, options?: { gracePeriodSeconds?: number; preconditions?: { uid?: string } }): Promise<void>;
  /** A server-side apply of an object of any kind. A refusal is a result. */
  apply(object: KubernetesObject): Promise<ApplyResult>;
  /** The path of the collection that an object of any kind belongs in. */
  collectionOf(object: KubernetesObject): Promise<string>;
  /** Reconnects by itself until the signal aborts. */
  inform<T extends KubernetesObject>(path: string, onChange: () => void, signal: AbortSignal): Informer<T>;
}

/** Where an API server is, and who calls it. Keys and certificates are in PEM. */
export interface Access {
  /** A host, with its port. */
  endpoint: string;
  ca: string;
  user: { certificate: string; key: string } | { token: string };
}
