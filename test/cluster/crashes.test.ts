import { afterAll, expect, onTestFinished, test } from 'vitest';
import { insideLab } from '../lab/control.ts';
import { Kills } from '../support/kills.ts';
import { create, remove, resize, upgrade } from './crashes/cluster-steps.ts';
import { backUp, checkpoint, reset, restore, takeSnapshot } from './crashes/data-steps.ts';
import { load } from './crashes/image-step.ts';
import { Scene } from './crashes/scene.ts';
import { expectSound } from './crashes/soundness.ts';

// Building an image is only ours to do in the lab.
const ROUND = [...(insideLab() ? [load] : []), takeSnapshot, backUp, restore, checkpoint, reset];
const MOST_ROUNDS = 4;

/** A cluster's life, in which the steps that cost little are repeated. The shortest gets its second node late, to save time. */
function life(rounds) {
  if (rounds === 1) return [create, upgrade, ...ROUND, resize, remove];
  return [create, resize, upgrade, ...Array.from({ length: rounds }, () => ROUND).flat(), remove];
}

const kills = new Kills(life(1).length);
const lives = [];
while (lives.flat().length < kills.total) {
  const rounds = Math.ceil((kills.total - lives.flat().length - life(0).length) / ROUND.length);
  lives.push(life(Math.min(MOST_ROUNDS, Math.max(1, rounds))));
}

afterAll(() => console.log(kills.report()));

test.for(lives.map((steps, index) => ({ steps, number: index + 1, count: steps.length })))(
  `cluster $number, $count SIGKILLs with seed ${kills.seed}: the work ends or is absent, and nothing is lost, held still or orphaned`,
  { timeout: lives[0].length * 90_000 },
  async ({ steps }) => {
    const scene = new Scene();
    onTestFinished(() => scene.dispose(), 240_000);
    await scene.start();
    for (const step of steps) {
      const begin = async () => {
        const check = await step.begin(scene);
        return async (killedAt) => {
          const isInside = await check(killedAt);
          await expectSound(scene);
          return isInside;
        };
      };
      await kills.during({ ...step, begin }, () => scene.restart());
    }
    expect(kills.inside).toBeGreaterThan(0);
  },
);
