import { isAutoscaling } from '../../scheduling/outage.ts';
import type { OperationRecord } from '../../store/records.ts';
import { Turns } from '../../timing/turns.ts';

/** An operation's hold on its pool or cluster. */
export interface OperationLock {
  /** It runs beside an operation that came first, so it mends nodes and leaves the rest to that one. */
  readonly borrowed: boolean;
  /** Lets automatic operations pass while `wait` runs, and resolves once those that did have ended. */
  lend<T>(wait: () => Promise<T>): Promise<T>;
  /** Runs `step` once no other operation has one on that node. A borrowed lock leaves such a node to the other. */
  onNode(node: string, step: () => Promise<void>): Promise<void>;
}

interface Turn {
  operation: OperationRecord;
  state: 'queued' | 'running' | 'lending';
  start(borrowed: boolean): void;
  finished: Promise<void>;
}

function overlap({ operation: a }: Turn, { operation: b }: Turn): boolean {
  return a.pool === undefined || b.pool === undefined || a.pool === b.pool;
}

/** Orders each cluster's work: different pools run side by side, and cluster-wide work runs alone. */
export class OperationQueue {
  /** By cluster, oldest first. */
  readonly #turns = new Map<string, Turn[]>();
  /** By cluster and node. */
  readonly #steps = new Turns();

  /** `work` must not reject. */
  run(operation: OperationRecord, work: (lock: OperationLock) => Promise<void>): void {
    const { clusterId } = operation;
    const turns = this.#turns.get(clusterId) ?? [];
    const { promise: started, resolve: start } = Promise.withResolvers<boolean>();
    const finished = started
      .then((borrowed) =>
        work({
          borrowed,
          lend: (wait) => lend(turns, turn, wait),
          onNode: (node, step) => this.#onNode(`${clusterId}/${node}`, borrowed, step),
        }),
      )
      .finally(() => {
        turns.splice(turns.indexOf(turn), 1);
        if (turns.length === 0) this.#turns.delete(clusterId);
        advance(turns);
      });
    const turn: Turn = { operation, state: 'queued', start, finished };
    turns.push(turn);
    this.#turns.set(clusterId, turns);
    advance(turns);
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#turns.values()].flat().map((turn) => turn.finished));
  }

  async #onNode(id: string, borrowed: boolean, step: () => Promise<void>): Promise<void> {
    if (!borrowed || !this.#steps.isBusy(id)) await this.#steps.take(id, step);
  }
}

/** Automatic work passes a request that waits, and the mending of nodes passes the autoscaler. */
function passes({ operation }: Turn, other: Turn): boolean {
  const mends = operation.type === 'AUTO_REPAIR_NODES' || operation.type === 'DRILL';
  return operation.automatic && (other.state === 'lending' || (mends && isAutoscaling(other.operation)));
}

/** Starts each turn that nothing holds back. */
function advance(turns: Turn[]): void {
  for (const [index, turn] of turns.entries()) {
    if (turn.state !== 'queued') continue;
    const holdsBack = (other: Turn, at: number): boolean => at < index && overlap(turn, other) && !passes(turn, other);
    // Whatever is ahead may be waiting for the control plane.
    if (turn.operation.type !== 'REPAIR_CLUSTER' && turns.some(holdsBack)) continue;
    turn.state = 'running';
    turn.start(turns.slice(0, index).some((other) => overlap(turn, other)));
  }
}

async function lend<T>(turns: Turn[], turn: Turn, wait: () => Promise<T>): Promise<T> {
  // Cluster-wide work waits in one pool while it changes another, and the autoscaler's work must not overtake itself.
  if (turn.operation.automatic || turn.operation.pool === undefined) return wait();
  turn.state = 'lending';
  advance(turns);
  try {
    return await wait();
  } finally {
    turn.state = 'running';
    const borrowers = turns.filter((other) => other !== turn && other.state === 'running' && overlap(turn, other));
    await Promise.all(borrowers.map((other) => other.finished));
  }
}
