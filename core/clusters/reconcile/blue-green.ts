import { secondsOf } from '../../gke/json.ts';
import type { BlueGreenPhase, NodeRecord, Rollout } from '../../store/records.ts';
import { isLeaving, isOutdated } from '../nodes.ts';
import { Cancelled, type StageWork } from '../operations/task.ts';
import { bringUp, empty, forEachNode, retire, setCordoned } from './node-steps.ts';
import { addNodes } from './pool-size.ts';
import type { Run } from './run.ts';

const DEFAULT_SOAK = '3600s';

/**
 * Starts a full set of new (green) nodes, drains the old (blue) ones in batches, and keeps them through a soak.
 * A rollback is the same with the colours swapped, and without waiting.
 */
export async function blueGreenUpgrade(run: Run, name: string): Promise<void> {
  const pool = run.pool(name);
  const settings = pool.pool.upgradeSettings?.blueGreenSettings;
  const rollingBack = pool.state.rollout?.rollingBack;
  const rollout = (): Rollout | undefined => run.pool(name).state.rollout;
  const note = (changes: Partial<Rollout>): void => {
    const current = rollout();
    run.store.pools.setState(run.id, name, { rollout: current && { ...current, ...changes } });
  };
  const phase = (now: BlueGreenPhase, title: string, body: (work: StageWork) => Promise<void>): Promise<void> => {
    run.task.throwIfCancelled();
    note({ phase: rollingBack ? 'ROLLBACK_STARTED' : now });
    return run.task.stage(title, body);
  };
  // These phases can last for hours and add or remove no node, so repairs pass meanwhile.
  const waitingPhase: typeof phase = (now, title, body) =>
    phase(now, title, (work) => run.task.lock.lend(() => body(work)));
  const old = (): NodeRecord[] => run.nodes(name).filter((node) => isOutdated(node, pool));
  const wanted = (): NodeRecord[] => run.nodes(name).filter((node) => !isOutdated(node, pool) && !isLeaving(node));
  const [oldColour, newColour] = rollingBack ? ['green', 'blue'] : ['blue', 'green'];
  if (old().length === 0) return;

  await phase('CREATING_GREEN_POOL', `Starting the ${newColour} nodes`, async (work) => {
    for (const [zone, size] of Object.entries(pool.state.sizes)) {
      addNodes(run.base, run.cluster(), pool, zone, size - wanted().filter((node) => node.zone === zone).length);
    }
    await forEachNode(wanted(), work, async (node, nodeWork) => {
      await bringUp(run, node, nodeWork);
      if (node.cordoned) await setCordoned(run, node, false);
    });
  });

  await phase('CORDONING_BLUE_POOL', `Cordoning the ${oldColour} nodes`, (work) =>
    forEachNode(old(), work, (node) => setCordoned(run, node, true)),
  );

  await waitingPhase('DRAINING_BLUE_POOL', `Draining the ${oldColour} nodes`, async (work) => {
    const nodes = old();
    const policy = settings?.standardRolloutPolicy;
    const size = Math.max(1, policy?.batchNodeCount ?? Math.floor(nodes.length * Number(policy?.batchPercentage ?? 0)));
    for (let done = 0; done < nodes.length; done += size) {
      work.count(done, nodes.length);
      await forEachNode(nodes.slice(done, done + size), { ...work, count: undefined }, async (node, nodeWork) => {
        if (!(await empty(run, node, nodeWork))) throw new Cancelled();
      });
      run.task.throwIfCancelled();
      // No batch is soaked again after a restart.
      if (rollingBack || rollout()?.soakUntil || done < (rollout()?.soaked ?? 0)) continue;
      const [id, cause] = [`batch of ${name}`, 'The drained batch soaks'];
      const until = new Date(run.task.deadline(id, secondsOf(policy?.batchSoakDuration) * 1000)).toISOString();
      work.report(cause);
      await run.task.pause({ id, kind: 'batch', cause, until, outcome: 'the upgrade goes on' });
      note({ soaked: done + size });
    }
    work.count(nodes.length, nodes.length);
  });

  if (!rollingBack) {
    const soak = secondsOf(settings?.nodePoolSoakDuration ?? DEFAULT_SOAK) * 1000;
    const soakUntil = rollout()?.soakUntil ?? new Date(run.clock.now() + soak).toISOString();
    note({ soakUntil });
    await waitingPhase('NODE_POOL_SOAKING', 'Soaking the green nodes', async (work) => {
      const cause = 'The old nodes are kept, so the upgrade can still be rolled back';
      const wait = { id: `soak of ${name}`, cause, until: soakUntil, outcome: 'they are deleted' };
      work.report(cause);
      await run.task.pause({ ...wait, kind: 'soak' }, () => rollout()?.soakUntil !== soakUntil);
    });
  }

  await phase('DELETING_BLUE_POOL', `Deleting the ${oldColour} nodes`, (work) => {
    for (const node of old()) run.store.nodes.update(node, { phase: 'leaving' });
    return retire(run, old(), work);
  });
}
