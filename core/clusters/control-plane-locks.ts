import { Listeners } from '../timing/listeners.ts';
import { Turns } from '../timing/turns.ts';

/** One change of a control plane at a time. Its repair waits for no other operation, so it may meet one here. */
export class ControlPlaneLocks {
  readonly released = new Listeners<string>();
  readonly #turns = new Turns();

  isBusy(clusterId: string): boolean {
    return this.#turns.isBusy(clusterId);
  }

  /** With nobody ahead, `work` begins before this returns. */
  hold(clusterId: string, work: () => Promise<void>): Promise<void> {
    return this.#turns.take(clusterId, work).finally(() => this.released.emit(clusterId));
  }
}
