import type { Cluster } from '../../../../core/gke/model.ts';
import type { Draft } from './draft.ts';

type AddonsConfig = NonNullable<Cluster['addonsConfig']>;

/** The API spells the older add-ons with `disabled`, and the newer ones with `enabled`. */
const ADDONS = {
  httpLoadBalancing: ['httpLoadBalancing', 'disabled'],
  horizontalPodAutoscaling: ['horizontalPodAutoscaling', 'disabled'],
  networkPolicyAddon: ['networkPolicyConfig', 'disabled'],
  persistentDiskCsi: ['gcePersistentDiskCsiDriverConfig', 'enabled'],
  filestoreCsi: ['gcpFilestoreCsiDriverConfig', 'enabled'],
  gcsFuseCsi: ['gcsFuseCsiDriverConfig', 'enabled'],
  dnsCache: ['dnsCacheConfig', 'enabled'],
  backupAgent: ['gkeBackupAgentConfig', 'enabled'],
  statefulHa: ['statefulHaConfig', 'enabled'],
} as const satisfies Partial<Record<keyof Draft, [keyof AddonsConfig, 'enabled' | 'disabled']>>;

export type Addon = keyof typeof ADDONS;
export const ADDON_FIELDS = Object.keys(ADDONS) as Addon[];

export function addonsConfig(draft: Draft, addons: Addon[]): AddonsConfig {
  return Object.fromEntries(
    addons.map((addon) => {
      const [name, flag] = ADDONS[addon];
      return [name, { [flag]: draft[addon] === (flag === 'enabled') }];
    }),
  );
}

/** The add-ons that the cluster mentions. The others are as GKE has them by default. */
export function addonsOf(cluster: Cluster): Partial<Record<Addon, boolean>> {
  return Object.fromEntries(
    ADDON_FIELDS.flatMap((addon) => {
      const [name, flag] = ADDONS[addon];
      const config: { enabled?: boolean; disabled?: boolean } | undefined = cluster.addonsConfig?.[name];
      return config ? [[addon, flag === 'enabled' ? config.enabled === true : !config.disabled]] : [];
    }),
  );
}
