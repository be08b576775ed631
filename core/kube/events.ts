import type { KubernetesObject } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { shortHash } from '../gke/digest.ts';
import { timestamp, type Clock } from '../timing/clock.ts';
import { ignoreStatus, type KubernetesApi } from './api.ts';
import { collectionPath, EVENTS } from './resources.ts';

/** Events expire, so one that still holds is written again now and then. */
const REPEAT_AFTER_MS = 10 * 60_000;
const AT_ONCE = 4;

export interface Notice {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

/** Writes Kubernetes events. Each shows once, however often it is recorded. */
export class EventRecorder {
  readonly #kube: KubernetesApi;
  readonly #clock: Clock;
  readonly #component: string;
  readonly #limit = pLimit(AT_ONCE);
  /** Oldest first. */
  readonly #written = new Map<string, number>();
  /** One notice may be recorded for thousands of pods, after every plan. */
  readonly #hashes = new WeakMap<Notice, string>();

  constructor({ kube, clock }: { kube: KubernetesApi; clock: Clock }, component: string) {
    this.#clock = clock;
    this.#kube = kube;
    this.#component = component;
  }

  record(kind: string, object: KubernetesObject, notice: Notice): void {
    this.#forgetOld();
    // The name follows from the content, so that a restart repeats nothing either.
    const hash = this.#hashes.get(notice) ?? shortHash(`${notice.reason} ${notice.message}`);
    this.#hashes.set(notice, hash);
    const id = `${object.metadata?.uid}.${hash}`;
    if (this.#written.has(id)) return;
    this.#written.set(id, this.#clock.now());

    // It is tried again when it is next recorded.
    this.#limit(() => this.write(id, kind, object, notice)).catch(() => this.#written.delete(id));
  }

  /** For a notice that may be true more than once: each `id` shows once. */
  async write(
    id: string,
    kind: string,
    { apiVersion = 'v1', metadata = {} }: KubernetesObject,
    notice: Notice,
  ): Promise<void> {
    const { name, namespace, uid } = metadata;
    const now = timestamp(this.#clock);
    const event = {
      ...notice,
      metadata: { name: id },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      source: { component: this.#component },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    // 403 and 404: its namespace is going.
    await this.#kube.create(collectionPath(EVENTS, namespace ?? 'default'), event).catch(ignoreStatus(403, 404, 409));
  }

  #forgetOld(): void {
    for (const [id, time] of this.#written) {
      if (time > this.#clock.now() - REPEAT_AFTER_MS) return;
      this.#written.delete(id);
    }
  }
}
