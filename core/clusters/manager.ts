import { setMaxListeners } from 'node:events';
import { GkeError, messageOf } from '../gke/errors.ts';
import { clusterPath, type ClusterKey } from '../gke/names.ts';
import type { ClusterRecord } from '../store/records.ts';
import { AddonRunner } from './addons/runner.ts';
import { ControlPlaneLocks } from './control-plane-locks.ts';
import { realClusters } from './runtimes.ts';
import type { Caller, ManagerContext } from './context.ts';
import { declarations } from './declare/index.ts';
import type { Dependencies } from './dependencies.ts';
import { Disks } from './disks/disks.ts';
import { tidyAfterKill } from './leftovers.ts';
import { LiveClusters } from './live-clusters.ts';
import { keepMarks } from './operations/claim.ts';
import { OperationLog } from './operations/log.ts';
import { Runner } from './operations/runner.ts';

export type { Caller, ClusterRecord };

export type ManagerOptions = Omit<Dependencies, 'signal' | 'controlPlanes' | 'disks'>;

/** Puts the manager's parts together, and starts and stops its background work. */
export class Manager {
  readonly context: ManagerContext;
  readonly #runner: Runner;
  readonly #closing = new AbortController();
  readonly #google = Promise.withResolvers<ManagerContext['google']>();

  constructor(options: ManagerOptions) {
    const { signal } = this.#closing;
    setMaxListeners(0, signal);
    const base = { ...options, signal, controlPlanes: new ControlPlaneLocks(), disks: new Disks(options) };
    const declaring = { ...base, operations: new OperationLog(base) };
    const live = new LiveClusters(base);
    const google = async (request: Request): Promise<Response> => (await this.#google.promise)(request);
    this.context = { ...declaring, declare: declarations(declaring), live, google };
    this.#runner = new Runner(base);
  }

  /** The APIs stand on the manager, so they come later. Pods' calls wait until then. */
  answerPodsWith(google: ManagerContext['google']): void {
    this.#google.resolve(google);
  }

  /** A `transient` one runs no add-ons, as it would leave their work half done. */
  async start({ transient = false }): Promise<void> {
    const { monitor, live, signal } = this.context;
    if (monitor.isWanted || realClusters(this.context).length > 0) await monitor.start(signal);
    this.#runner.start();
    if (!transient) {
      keepMarks(this.context);
      tidyAfterKill(this.context);
      this.context.disks.resume().catch((error: unknown) => signal.aborted || this.context.log(messageOf(error)));
      new AddonRunner(this.context).start();
    }
    live.start();
  }

  /** Unfinished operations stay in the store, and resume at the next start. */
  async close(): Promise<void> {
    this.#closing.abort(new GkeError('aborted', 'Drydock is closing.'));
    await this.#runner.idle();
  }

  cluster(key: ClusterKey): ClusterRecord {
    const record = this.context.store.clusters.find(key);
    if (!record) throw new GkeError('notFound', `Not found: ${clusterPath(key)}.`);
    return record;
  }
}
