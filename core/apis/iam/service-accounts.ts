import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { numericId } from '../../gke/digest.ts';
import { GkeError } from '../../gke/errors.ts';
import type { Store } from '../../store/store.ts';
import { fingerprintOf } from '../shared/identity.ts';
import { parseBody, type Body } from '../shared/input.ts';
import { putWithinLimits } from '../shared/limits.ts';
import { maskedFields } from '../shared/parameters.ts';
import { defaultServiceAccount, projectOfNumber } from '../shared/projects.ts';

const KIND = 'serviceAccounts';
export const POLICIES = 'iamPolicies';

export interface ServiceAccount {
  name: string;
  projectId: string;
  uniqueId: string;
  email: string;
  etag: string;
  displayName?: string;
  description?: string;
  disabled?: boolean;
}

const textsSchema = z.object({
  displayName: z.string().max(100).optional(),
  description: z.string().max(256).optional(),
});

const createSchema = z.object({
  accountId: z
    .string()
    .regex(/^[a-z][-a-z0-9]{4,28}[a-z0-9]$/, 'Must be 6 to 30 lowercase letters, digits and hyphens, from a letter.'),
  serviceAccount: textsSchema.optional(),
});

const patchSchema = z.object({ serviceAccount: textsSchema.default({}), updateMask: z.string() });

export function accountDomain(project: string): string {
  return `${project}.iam.gserviceaccount.com`;
}

function describe(projectId: string, email: string, seed: string): ServiceAccount {
  const name = `projects/${projectId}/serviceAccounts/${email}`;
  return { name, projectId, email, uniqueId: numericId(seed, 21), etag: fingerprintOf(seed) };
}

export function listServiceAccounts(store: Store, project: string): ServiceAccount[] {
  if (project === '-') return store.resources.list(KIND, 'projects/');
  const email = defaultServiceAccount(store, project);
  const stored = store.resources.list<ServiceAccount>(KIND, `projects/${project}/`);
  if (stored.some((account) => account.email === email)) return stored;
  return [{ ...describe(project, email, email), displayName: 'Compute Engine default service account' }, ...stored];
}

/** `id` is the email or the unique ID. The project `-` stands for any. */
export function findServiceAccount(store: Store, id: string, project = '-'): ServiceAccount | undefined {
  // A default account's email starts with its project's number.
  const owner = (project === '-' && projectOfNumber(store, id.split('-')[0] ?? '')) || project;
  return listServiceAccounts(store, owner).find(({ email, uniqueId }) => [email, uniqueId].includes(id));
}

export function getServiceAccount(store: Store, project: string, id: string): ServiceAccount {
  const account = findServiceAccount(store, id, project);
  if (!account) throw new GkeError('notFound', `Unknown service account: ${id}`);
  return account;
}

function save(store: Store, account: ServiceAccount): ServiceAccount {
  putWithinLimits(store, KIND, account.name, account);
  return account;
}

export function createServiceAccount(store: Store, project: string, body: Body): ServiceAccount {
  const { accountId, serviceAccount } = parseBody(createSchema, body, 'request');
  const account = describe(project, `${accountId}@${accountDomain(project)}`, randomUUID());
  if (store.resources.get(KIND, account.name)) {
    throw new GkeError(
      'alreadyExists',
      `Service account ${accountId} already exists within project projects/${project}.`,
    );
  }
  return save(store, { ...account, ...serviceAccount });
}

export function patchServiceAccount(store: Store, account: ServiceAccount, body: Body): ServiceAccount {
  const { serviceAccount, updateMask } = parseBody(patchSchema, body, 'request');
  const next = { ...account };
  const fields = maskedFields(updateMask, ['displayName', 'description']);
  if (fields.includes('displayName')) next.displayName = serviceAccount.displayName;
  if (fields.includes('description')) next.description = serviceAccount.description;
  return save(store, next);
}

export function setDisabled(store: Store, account: ServiceAccount, disabled: boolean): void {
  save(store, { ...account, disabled: disabled || undefined });
}

export function deleteServiceAccount(store: Store, account: ServiceAccount): void {
  if (account.email === defaultServiceAccount(store, account.projectId)) {
    throw new GkeError('badRequest', "Drydock does not emulate deleting a project's default service account.");
  }
  store.transaction(() => {
    store.resources.delete(KIND, account.name);
    store.resources.delete(POLICIES, account.name);
  });
}
