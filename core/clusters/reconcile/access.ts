import type { Placement } from '../../protocol/access.ts';
import type { ClusterRecord } from '../../store/records.ts';
import { withPools } from '../cluster-spec.ts';
import type { Run } from './run.ts';

/** Makes the cluster's keys when it has none, or when a rotation asks for new ones. */
async function makeCredentials(run: Run): Promise<void> {
  const { cluster, state } = run.cluster();
  const previous = run.store.clusters.credentials(run.id);
  if (previous?.generation === state.credentialGeneration) return;
  await run.task.stage('Making certificates', async () => {
    const { createCredentials, createPodAccess, issueClientCertificate } = await import('../../runtime/credentials.ts');
    const [keys, podAccess] = await Promise.all([
      createCredentials(previous),
      previous ? previous.podAccess : createPodAccess(run.store.settings.get().podGoogleApis),
    ]);
    const credentials = { ...keys, podAccess };
    const wanted = cluster.masterAuth?.clientCertificateConfig?.issueClientCertificate;
    const clientCertificate = wanted ? await issueClientCertificate(credentials, 'client') : undefined;
    run.store.transaction(() => {
      run.store.clusters.putCredentials(run.id, credentials);
      run.store.clusters.setState(run.id, { caCertificate: credentials.serverCa.certificate, clientCertificate });
    });
  });
}

/** The authorities that a rotation replaces are trusted until it is completed. */
export async function ensureCredentials(run: Run): Promise<void> {
  await makeCredentials(run);
  const credentials = run.store.clusters.credentials(run.id);
  if (credentials?.outgoing && !run.cluster().state.rotation) {
    run.store.clusters.putCredentials(run.id, { ...credentials, outgoing: undefined });
  }
}

function placesOf({ state: { placement } }: ClusterRecord): Placement[] {
  if (!placement) return [];
  return placement.oldEndpoint ? [placement, { endpoint: placement.oldEndpoint }] : [placement];
}

/** Gives the cluster a subnet and a port when it has none. A rotation adds a new port, and its completion drops the old. */
export async function ensurePlacement(run: Run): Promise<void> {
  const { placement: keep, rotation } = run.cluster().state;
  if (keep && keep.endpoint !== rotation?.oldEndpoint) {
    const completed = keep.oldEndpoint && !rotation;
    if (completed) run.store.clusters.setState(run.id, { placement: { ...keep, oldEndpoint: undefined } });
    return;
  }
  const others = (): ClusterRecord[] =>
    run.runtime.engine ? run.store.clusters.onRuntime(run.runtime.name).filter(({ id }) => id !== run.id) : [];
  for (;;) {
    const taken = others().flatMap(placesOf);
    const placement = await run.runtime.place(
      withPools(run.base, run.cluster()),
      keep ? [...taken, keep] : taken,
      keep,
    );
    // Another cluster that was being placed meanwhile may have chosen the same.
    const clash = others().some(
      ({ state }) => state.placement?.endpoint === placement.endpoint || state.placement?.subnet === placement.subnet,
    );
    if (!clash)
      return run.store.clusters.setState(run.id, { placement: { ...placement, oldEndpoint: keep?.endpoint } });
  }
}
