// The program that saves and restores a cluster's objects. It runs in a helper container, one step at a time.
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import pLimit from 'p-limit';
import { messageOf } from '../../gke/errors.ts';
import { CHECKPOINT_PATHS, type CheckpointStep, type ForeignFolders } from '../../protocol/checkpoints.ts';
import { succeeds } from '../../timing/waiting.ts';
import { contentsOf, Datastore, type Contents } from './datastore.ts';
import { replaceDisks } from './disks.ts';
import { hold, release } from './hold.ts';
import { RENEW_EVERY_MS, renewLeases } from './leases.ts';
import { withNoVolumesInUse } from './objects.ts';
import { NODES, planReset, PODS } from './plan.ts';

const WRITES_AT_ONCE = 16;
/** Other objects stand on these, so they come first and go last. */
const FOUNDATIONS = /^\/registry\/(namespaces|minions|ipaddresses|apiextensions\.k8s\.io)\//;

const [step, from, detail] = process.argv.slice(2) as [CheckpointStep, 'checkpoint' | 'nothing', string];
const limit = pLimit(WRITES_AT_ONCE);

function saved(): Contents {
  if (from === 'nothing') return { revision: 0n, entries: [] };
  return contentsOf(gunzipSync(readFileSync(CHECKPOINT_PATHS.objects)));
}

/** A pod starts the moment it is written, so all that it needs is there before. */
function rank(key: string): number {
  return FOUNDATIONS.test(key) ? 0 : key.startsWith(PODS) ? 2 : 1;
}

const STEPS: Record<CheckpointStep, (datastore: Datastore) => Promise<unknown>> = {
  async save(datastore) {
    writeFileSync(CHECKPOINT_PATHS.objects, gzipSync(await datastore.dump(), { level: 1 }), { mode: 0o600 });
  },
  /** Until its container is removed, and so also while a killed Drydock leaves the nodes paused. */
  async 'renew-leases'(datastore) {
    for (;;) {
      await succeeds(renewLeases(datastore, JSON.parse(detail) as string[], Date.now()));
      await sleep(RENEW_EVERY_MS);
    }
  },
  async 'remove-pods'(datastore) {
    const checkpoint = saved();
    await hold(datastore);
    const { deletions, spared } = planReset(checkpoint, contentsOf(await datastore.dump()));
    const pods = deletions.filter((key) => key.startsWith(PODS));
    await limit.map(pods, (key) => datastore.delete(key));
    writeFileSync(CHECKPOINT_PATHS.spared, spared.join(' '));
  },
  async restore(datastore) {
    const current = contentsOf(await datastore.dump());
    const { deletions, writes } = planReset(saved(), current);
    replaceDisks(CHECKPOINT_PATHS.disks, current, JSON.parse(detail) as ForeignFolders);
    // Kubernetes would wait six minutes for the disks that a deleted Node last reported as mounted.
    const going = new Set(deletions.filter((key) => key.startsWith(NODES)));
    const nodes = current.entries.filter(({ key }) => going.has(key));
    await limit.map(nodes, ({ key, value, modRevision }) => datastore.put(key, withNoVolumesInUse(value), modRevision));
    for (const turn of [2, 1, 0]) {
      const due = deletions.filter((key) => rank(key) === turn);
      await limit.map(due, (key) => datastore.delete(key));
    }
    for (const turn of [0, 1, 2]) {
      const due = writes.filter(({ key }) => rank(key) === turn);
      await limit.map(due, ({ key, value, revision }) => datastore.put(key, value, revision));
    }
    await release(datastore);
  },
  release,
};

Datastore.open(CHECKPOINT_PATHS.socket)
  .then((datastore) => STEPS[step](datastore).finally(() => datastore.close()))
  .catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  });
