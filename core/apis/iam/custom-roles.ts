import * as z from 'zod';
import { GkeError } from '../../gke/errors.ts';
import type { Store } from '../../store/store.ts';
import { checkEtag } from '../shared/errors.ts';
import { fingerprintOf } from '../shared/identity.ts';
import { parseBody, type Body } from '../shared/input.ts';
import { putWithinLimits } from '../shared/limits.ts';
import { maskedFields } from '../shared/parameters.ts';

const KIND = 'iamRoles';

const fieldsSchema = z.object({
  title: z.string().max(100).optional(),
  description: z.string().max(300).optional(),
  includedPermissions: z
    .array(z.string().regex(/^[\w./-]+\.\w+\.\w+$|^[\w.-]+\/\w+\.\w+$/, 'Must be as in storage.objects.get.'))
    .optional(),
  stage: z.enum(['ALPHA', 'BETA', 'GA', 'DEPRECATED', 'DISABLED', 'EAP']).optional(),
});
const FIELDS = Object.keys(fieldsSchema.shape);

const createSchema = z.object({
  roleId: z.string().regex(/^[\w.]{3,64}$/, 'Must be 3 to 64 letters, digits, underscores and periods.'),
  role: fieldsSchema.default({}),
});

export type CustomRole = z.infer<typeof fieldsSchema> & { name: string; etag: string; deleted?: boolean };

export function findRole(store: Store, name: string): CustomRole | undefined {
  return store.resources.get(KIND, name);
}

/** A deleted role is still found, so that it can be undeleted. */
export function getRole(store: Store, name: string): CustomRole {
  const role = findRole(store, name);
  if (!role) throw new GkeError('notFound', `The role named ${name} was not found.`);
  return role;
}

/** `parent` is `projects/ID` or `organizations/ID`. */
export function listRoles(store: Store, parent: string): CustomRole[] {
  return store.resources.list(KIND, `${parent}/roles/`);
}

function save(store: Store, draft: Omit<CustomRole, 'etag'>): CustomRole {
  const role = { ...draft, etag: fingerprintOf(draft) };
  putWithinLimits(store, KIND, role.name, role);
  return role;
}

export function createRole(store: Store, parent: string, body: Body): CustomRole {
  const { roleId, role } = parseBody(createSchema, body, 'request');
  const name = `${parent}/roles/${roleId}`;
  const existing = findRole(store, name);
  if (existing?.deleted) {
    throw new GkeError(
      'badRequest',
      `You can't create a role with role_id (${roleId}) where there is an existing role with that role_id in a deleted state.`,
    );
  }
  if (existing) throw new GkeError('alreadyExists', `A role named ${roleId} in ${parent} already exists.`);
  return save(store, { name, ...role });
}

export function patchRole(store: Store, role: CustomRole, body: Body, mask: string): CustomRole {
  checkEtag(body.etag, role, 'role');
  if (role.deleted) throw new GkeError('badRequest', `You can't update a role (${role.name}) which has been deleted.`);
  const sent = parseBody(fieldsSchema, body, 'role');
  const fields = maskedFields(mask || '*', FIELDS);
  return save(store, { ...role, ...Object.fromEntries(fields.map((field) => [field, Reflect.get(sent, field)])) });
}

export function setDeleted(store: Store, role: CustomRole, deleted: boolean, etag: unknown): CustomRole {
  checkEtag(etag, role, 'role');
  return save(store, { ...role, deleted: deleted || undefined });
}
