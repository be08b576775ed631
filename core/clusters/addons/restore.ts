import { ensureObject, RESTORE_AFTER_MS, type ManagedObject } from '../../kube/managed-objects.ts';
import type { AddonContext } from './addon.ts';

/** Brings back an add-on's `EnsureExists` objects after they are deleted. `wanted` gives them as they are now. */
export function restoreDeleted(context: AddonContext, wanted: () => ManagedObject[]): void {
  const { kube, clock } = context;
  const located = (): Promise<(ManagedObject & { path: string })[]> => {
    const kept = wanted().filter(({ mode }) => mode === 'EnsureExists');
    return Promise.all(kept.map(async (each) => ({ ...each, path: await kube.collectionOf(each.object) })));
  };
  const watchCollection = (path: string): void => {
    let dueAt: number | undefined;
    context.watch([{ path }], async () => {
      const present = new Set(context.objects({ path }).map(({ metadata }) => metadata?.name));
      const missing = (await located()).filter(
        (each) => each.path === path && !present.has(each.object.metadata?.name),
      );
      dueAt = missing.length > 0 ? (dueAt ?? clock.now() + RESTORE_AFTER_MS) : undefined;
      if (dueAt === undefined || clock.now() < dueAt) return dueAt;
      for (const each of missing) await ensureObject(kube, each);
      return (dueAt = undefined);
    });
  };
  context.watch([], async () => {
    for (const path of new Set((await located()).map((each) => each.path))) watchCollection(path);
  });
}
