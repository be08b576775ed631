import type { AddonContext } from '../../clusters/addons/addon.ts';
import { FAMILIES, servedVersions } from '../../gke/kinds/index.ts';
import { definitionName } from '../../gke/kinds/kind.ts';
import { RESTORE_AFTER_MS } from '../../kube/managed-objects.ts';
import { DEFINITIONS } from './definitions.ts';
import { installKinds } from './install.ts';

/** Brings back a definition that was deleted. A cluster that was running without them gets them at once. */
export function keepKinds(context: AddonContext): void {
  const { kube, clock, signal } = context;
  let dueAt: number | undefined = 0;
  context.watch(['declared', DEFINITIONS], async () => {
    const { cluster, operations } = context.declared();
    const present = new Set(context.objects(DEFINITIONS).map(({ metadata }) => metadata?.name));
    const lacking = FAMILIES.some((family) =>
      family.kinds.some(
        (kind) => servedVersions(family, kind, cluster.cluster).length > 0 && !present.has(definitionName(kind)),
      ),
    );
    dueAt = lacking ? (dueAt ?? clock.now() + RESTORE_AFTER_MS) : undefined;
    if (dueAt === undefined || clock.now() < dueAt) return dueAt;
    // An operation on the whole cluster installs them itself.
    if (operations.some(({ pool }) => pool === undefined)) return (dueAt = clock.now() + RESTORE_AFTER_MS);
    await installKinds(cluster.cluster, kube, signal);
    return (dueAt = undefined);
  });
}
