// Drydock's own part: the cause and the fix, as events and in the window.
import type { KubernetesObject } from '@kubernetes/client-node';
import type { AddonContext } from '../../../clusters/addons/addon.ts';
import { EventRecorder } from '../../../kube/events.ts';
import { diagnose } from '../../../traffic/diagnosis.ts';
import type { Inventory } from '../../../traffic/inventory.ts';
import type { Balancers } from '../../../traffic/model.ts';
import { type Advised, adviceIn, type Review } from '../../../traffic/review.ts';
import { adviceText, ownerOf } from '../../../traffic/site.ts';
import { shownIn } from '../../../traffic/shown.ts';
import { balancerView } from '../../../traffic/view.ts';
import { typed } from './writer.ts';

/** Objects that are applied together arrive one by one, so a fault must last this long to be worth an event. */
const LASTING_MS = 3000;
/** Events expire, so those that still hold are written again. */
const RENEW_MS = 11 * 60_000;

export class Adviser {
  readonly #context: AddonContext;
  readonly #balancers: Balancers;
  readonly #events: EventRecorder;
  #since = new Map<string, number>();

  constructor(context: AddonContext, balancers: Balancers) {
    this.#context = context;
    this.#balancers = balancers;
    this.#events = new EventRecorder(context, 'drydock');
  }

  /** Returns the time at which to advise again. */
  advise(objects: Inventory, review: Review): number {
    const diagnosed = (kind: 'Ingress' | 'Gateway', object: KubernetesObject): Advised[] => {
      const owner = ownerOf(kind, object);
      const balancer = this.#balancers.get(owner);
      if (balancer?.type !== 'application') return [];
      return diagnose(objects, balancer, this.#balancers.state(owner)).map((advice) => ({ kind, object, advice }));
    };
    const advised = [
      ...[...review.ingresses.keys()].flatMap((ingress) => diagnosed('Ingress', ingress)),
      ...[...review.gateways.keys()].flatMap((gateway) => diagnosed('Gateway', gateway)),
      ...adviceIn(review).filter(({ advice }) => advice.only !== 'manifests'),
    ];
    const views = shownIn(review, advised, this.#balancers).map((shown) => balancerView(objects, shown));
    this.#context.report('traffic', views);
    return this.#record(advised);
  }

  #record(advised: Advised[]): number {
    const now = this.#context.clock.now();
    const earlier = this.#since;
    this.#since = new Map();
    let againAt = Infinity;
    for (const { kind, object, advice } of advised) {
      const message = adviceText(advice);
      const id = `${object.metadata?.uid} ${message}`;
      const since = earlier.get(id) ?? now;
      this.#since.set(id, since);
      // The pod that shows this one may be gone in a moment.
      const dueAt = advice.reason === 'NoPreStopWait' ? since : since + LASTING_MS;
      againAt = Math.min(againAt, now < dueAt ? dueAt : now + RENEW_MS);
      const type = advice.harmless ? 'Normal' : 'Warning';
      if (now >= dueAt) this.#events.record(kind, typed(kind, object), { type, reason: advice.reason, message });
    }
    return againAt;
  }
}
