import { elapse, type Clock } from '../../../timing/clock.ts';
import type { CheckFailure, Endpoint, HealthCheck } from '../../../traffic/model.ts';

/** An endpoint that takes no traffic is asked more often than GKE would, so that the verdict comes in seconds. */
const EAGER = { probes: 20, firstMs: 250, laterMs: 2000 };

export type Verdict = Pick<Endpoint, 'health' | 'failure'>;

interface Options {
  clock: Clock;
  probe: (check: HealthCheck) => Promise<CheckFailure | undefined>;
  onChange: () => void;
}

/** Probes one endpoint until it is stopped, and keeps the verdict that the check's thresholds give. */
export class HealthWatch {
  verdict: Verdict;
  /** Whether the pod itself answered the last probe, whatever it said. */
  hasAnswered = false;
  readonly #options: Options;
  #check: HealthCheck | undefined;
  #stop = new AbortController();

  constructor(options: Options, verdict: Verdict = { health: 'unknown' }) {
    this.#options = options;
    this.verdict = verdict;
  }

  /** A changed check is made at once, and the verdict stands until its thresholds overturn it. */
  follow(check: HealthCheck): void {
    if (JSON.stringify(check) === JSON.stringify(this.#check)) return;
    this.stop();
    this.#check = check;
    this.#stop = new AbortController();
    void this.#run(check, this.#stop.signal);
  }

  stop(): void {
    this.#stop.abort();
  }

  async #run(check: HealthCheck, signal: AbortSignal): Promise<void> {
    const { clock, probe } = this.#options;
    let [passes, failures] = [0, 0];
    for (let count = 0; !signal.aborted; count++) {
      const outcome = await probe(check).then(
        (failure) => ({ failure }),
        () => undefined,
      );
      if (signal.aborted) return;
      if (outcome) {
        [passes, failures] = outcome.failure ? [0, failures + 1] : [passes + 1, 0];
        const isDecided = outcome.failure ? failures >= check.unhealthyThreshold : passes >= check.healthyThreshold;
        this.#record(outcome.failure, isDecided);
      }
      const intervalMs = check.intervalSec * 1000;
      const eagerMs = count < EAGER.probes || passes > 0 ? EAGER.firstMs : EAGER.laterMs;
      const waitMs = this.verdict.health === 'healthy' && this.hasAnswered ? intervalMs : Math.min(eagerMs, intervalMs);
      await elapse(clock, waitMs);
    }
  }

  #record(failure: CheckFailure | undefined, isDecided: boolean): void {
    this.hasAnswered = failure?.type !== 'refused' && failure?.type !== 'timeout';
    const health = isDecided ? (failure ? 'unhealthy' : 'healthy') : this.verdict.health;
    const verdict = { health, ...(failure && { failure }) };
    if (JSON.stringify(verdict) === JSON.stringify(this.verdict)) return;
    this.verdict = verdict;
    this.#options.onChange();
  }
}
