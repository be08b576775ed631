import type { V1Pod } from '@kubernetes/client-node';
import type { AddonContext } from '../../clusters/addons/addon.ts';
import { namespacedName } from '../../gke/objects.ts';
import { EventRecorder, type Notice } from '../../kube/events.ts';
import { isAutoscaled } from '../../scheduling/planner/sizes.ts';
import type { Addition, Plan, Snapshot } from '../../scheduling/planner/types.ts';
import {
  failedScaleUp,
  MIGRATED,
  NODE_SCALED_DOWN,
  noPoolFits,
  outOfResources,
  POD_SCALED_DOWN,
  refused,
  triggeredScaleUp,
} from './notices.ts';

const LONGEST_CAUSE = 600;

/** Tells pods, nodes and the window what the autoscaler does for them, or why it does nothing. */
export class Teller {
  readonly #context: AddonContext;
  readonly #gke: EventRecorder;
  readonly #own: EventRecorder;

  constructor(context: AddonContext) {
    this.#context = context;
    this.#gke = new EventRecorder(context, 'cluster-autoscaler');
    this.#own = new EventRecorder(context, 'drydock');
  }

  /** `additions` are those of one pool. */
  grows(snapshot: Snapshot, additions: Addition[]): void {
    for (const { pods, stockouts } of additions) if (stockouts) this.#tell(pods, outOfResources(snapshot, stockouts));
    const pods = additions.flatMap((addition) => addition.pods);
    this.#tell(pods, triggeredScaleUp(snapshot, additions));
  }

  failedToGrow(zone: string, pods: V1Pod[], cause: string): void {
    this.#tell(pods, failedScaleUp(zone, 'Internal error', cause.slice(0, LONGEST_CAUSE)));
  }

  shrinks({ nodes }: Snapshot, removals: Plan['removals']): void {
    for (const { node, pods, migrating } of removals) {
      this.#gke.record('Node', nodes.find(({ name }) => name === node)?.registered ?? {}, NODE_SCALED_DOWN);
      this.#tell(pods, POD_SCALED_DOWN);
      if (migrating) this.#tell(pods, MIGRATED, this.#own);
    }
  }

  refuses(snapshot: Snapshot, refusals: Plan['refusals']): void {
    const { perCluster } = this.#context.scaling.headroom();
    const autoscaled = isAutoscaled(snapshot.cluster, snapshot.pools);
    for (const [refusal, alike] of Map.groupBy(refusals, (each) => each.refusal)) {
      const pods = alike.map(({ pod }) => pod);
      // A cluster without autoscaling has no autoscaler to speak, unless a compute class set it to work.
      if (autoscaled || !['no-fit', 'hardware'].includes(refusal.cause))
        this.#tell(pods, refused(snapshot, refusal, perCluster));
      this.#tell(pods, noPoolFits(alike[0]?.explanation ?? ''), this.#own);
    }
    this.showPending(refusals);
  }

  showPending(refusals: Plan['refusals']): void {
    const entries = refusals.map(({ pod, explanation }) => [namespacedName(pod), explanation]);
    this.#context.report('pending', Object.fromEntries(entries));
  }

  #tell(pods: V1Pod[], notice: Notice, recorder = this.#gke): void {
    for (const pod of pods) recorder.record('Pod', pod, notice);
  }
}
