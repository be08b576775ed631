import { scopeUrl } from '../../gke/scopes.ts';

export const CLOUD_PLATFORM = scopeUrl('cloud-platform');

function scopesFor(permission: string): string[] {
  if (permission.startsWith('iam.')) return ['iam'];
  // Images are pulled and pushed with Cloud Storage's scopes, which is why a node's default scopes can pull.
  if (!/^storage\.|\.(down|up)loadArtifacts$/.test(permission)) return [];
  if (/\.(get|list|downloadArtifacts)$/.test(permission)) {
    return ['devstorage.read_only', 'cloud-platform.read-only', 'devstorage.read_write', 'devstorage.full_control'];
  }
  if (/\.(update|[gs]etIamPolicy)$/.test(permission)) return ['devstorage.full_control'];
  return ['devstorage.read_write', 'devstorage.full_control'];
}

/** Scopes limit a token before any role is looked at. */
export function scopesAllow(scopes: string[], permission: string): boolean {
  return scopes.includes(CLOUD_PLATFORM) || scopesFor(permission).some((name) => scopes.includes(scopeUrl(name)));
}
