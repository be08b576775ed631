import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { messageOf } from '../../core/gke/errors.ts';
import { seeded } from './seeded.ts';

/** One piece of work, and what must hold once Drydock was killed during it. */
export interface Step {
  name: string;
  /** About how long the work takes on a quiet machine. */
  withinMs: number;
  /** Resolves when the work has begun, to the check for after the restart. That tells whether the kill fell inside. */
  begin(): Promise<(killedAt: number) => Promise<boolean>>;
}

interface Tally {
  kills: number;
  inside: number;
  windowMs: number;
}

/** With these, about five kills in six fall inside the work, however fast the machine is. */
const WIDEN = 1.1;
const NARROW = 0.6;
const THOUSANDTHS = fc.noBias(fc.integer({ min: 0, max: 999 }));

/** Kills at seeded moments, and counts. DRYDOCK_KILLS is how often, and by default `least`. */
export class Kills {
  readonly total: number;
  readonly seed: number;
  readonly #tallies = new Map<string, Tally>();
  #count = 0;

  constructor(least: number) {
    this.total = Math.max(least, Number(process.env.DRYDOCK_KILLS ?? 0));
    this.seed = seeded(least).seed;
  }

  /** `restart` resolves to when the process had died. */
  async during(step: Step, restart: () => Promise<number>): Promise<void> {
    const tally = this.#tallies.get(step.name) ?? { kills: 0, inside: 0, windowMs: step.withinMs };
    this.#tallies.set(step.name, tally);
    const moments = await fc.sample(THOUSANDTHS, { seed: this.seed, numRuns: ++this.#count });
    const delayMs = Math.round((tally.windowMs * Number(moments.at(-1))) / 1000);
    const title = `Seed ${this.seed}, kill ${this.#count}, ${delayMs} ms into ${step.name}`;
    const began = Date.now();
    try {
      const check = await step.begin();
      await sleep(delayMs);
      const isInside = await check(await restart());
      tally.kills++;
      tally.inside += Number(isInside);
      tally.windowMs *= isInside ? WIDEN : NARROW;
      console.log(`${title}: ${isInside ? 'inside' : 'after'} the work, and sound after ${Date.now() - began} ms`);
    } catch (cause) {
      throw new Error(`${title}: ${messageOf(cause)}`, { cause });
    }
  }

  get inside(): number {
    return [...this.#tallies.values()].reduce((sum, { inside }) => sum + inside, 0);
  }

  report(): string {
    return [...this.#tallies]
      .map(([name, { kills, inside }]) => `${name}: ${inside} of ${kills} kills inside`)
      .join('\n');
  }
}
