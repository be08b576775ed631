// Joins the runtime's registry to Artifact Registry's records and to IAM, neither of which it may know.
import type { Judging } from '../apis/iam/judge.ts';
import type { ManagerContext } from '../clusters/context.ts';
import { messageOf } from '../gke/errors.ts';
import type { RegistrySource } from '../runtime/registry.ts';
import { registryKey } from './secrets.ts';

const KINDS_IN_RULES = ['artifactRepositories', 'iamPolicies', 'iamRoles', 'serviceAccounts'];
const LOADING = 'loading-images';

export function registrySource(context: Judging, folder: string, script: RegistrySource['script']): RegistrySource {
  const pulls = (): Promise<typeof import('../apis/artifact-registry/pulls.ts')> =>
    import('../apis/artifact-registry/pulls.ts');
  const { resources } = context.store;
  return {
    script,
    key: () => registryKey(folder),
    rules: async () => (await pulls()).pullRules(context),
    loading: {
      get: () => resources.get<string[]>(LOADING, LOADING) ?? [],
      set: (names) => resources.put(LOADING, LOADING, names),
    },
    explainRefusal: async (...pull) => (await pulls()).explainRefusal(context, ...pull),
  };
}

/** While no engine answers, nothing pulls. Each cluster's add-on catches up when its cluster does. */
export function followRules({ store, monitor, signal, log }: ManagerContext): void {
  store.resources.written.add((kind) => {
    if (!KINDS_IN_RULES.includes(kind) || !monitor.status.reachable) return;
    monitor.engine.registry.sync().catch((error: unknown) => {
      if (!signal.aborted) log(`The registry has not taken a change to its repositories: ${messageOf(error)}`);
    });
  }, signal);
}
