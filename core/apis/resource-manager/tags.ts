// Tag keys and their values, which a pool's `resourceManagerTags` name. Nothing here acts on a tag.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { numericId } from '../../gke/digest.ts';
import { GkeError } from '../../gke/errors.ts';
import type { Store } from '../../store/store.ts';
import { timestamp } from '../../timing/clock.ts';
import { POLICIES } from '../iam/service-accounts.ts';
import { checkEtag, invalidField } from '../shared/errors.ts';
import { fingerprintOf } from '../shared/identity.ts';
import { parseBody } from '../shared/input.ts';
import { putWithinLimits } from '../shared/limits.ts';
import { maskedFields } from '../shared/parameters.ts';
import { projectNumber, projectOfNumber } from '../shared/projects.ts';
import type { RouteCall } from '../shared/router.ts';

export const TAG_KINDS = ['tagKeys', 'tagValues'] as const;
export type TagKind = (typeof TAG_KINDS)[number];

const description = z.string().max(256).optional();
const changesSchema = z.object({ description, allowedValuesRegex: z.string().optional() });
const schema = z.looseObject({
  parent: z.string(),
  shortName: z.string().regex(/^[^"'\\/]{1,256}$/, 'Must be 1 to 256 characters, without quotes or slashes.'),
  description,
});

export type Tag = z.infer<typeof schema> & { name: string; namespacedName: string; etag: string };

export function getTag(store: Store, kind: TagKind, name: string): Tag {
  const tag = store.resources.get<Tag>(kind, name);
  if (!tag) throw new GkeError('notFound', `The resource '${name}' was not found.`);
  return tag;
}

export function findByNamespacedName(store: Store, kind: TagKind, name: string): Tag {
  const tag = store.resources.list<Tag>(kind, '').find(({ namespacedName }) => namespacedName === name);
  if (!tag) throw new GkeError('notFound', `The resource '${name}' was not found.`);
  return tag;
}

/** Google names a parent project by its number, and starts a namespaced name with its ID. */
function parentOf(store: Store, kind: TagKind, reference: string): { parent: string; namespace: string } {
  if (kind === 'tagValues') return { parent: reference, namespace: getTag(store, 'tagKeys', reference).namespacedName };
  const [, type, id] = /^(projects|organizations)\/([\w.:-]{1,100})$/.exec(reference) ?? [];
  if (!id) throw invalidField('parent', reference, 'Must be projects/ID or organizations/ID.');
  if (type === 'organizations') return { parent: reference, namespace: id };
  const project = projectOfNumber(store, id) ?? id;
  return { parent: `projects/${projectNumber(store, project)}`, namespace: project };
}

export function listTags(store: Store, kind: TagKind, reference: string): Tag[] {
  const { parent } = parentOf(store, kind, reference);
  return store.resources.list<Tag>(kind, '').filter((tag) => tag.parent === parent);
}

function save({ store, clock }: RouteCall, kind: TagKind, draft: Omit<Tag, 'etag'> & { name: string }): Tag {
  const tag = { ...draft, updateTime: timestamp(clock), etag: fingerprintOf(draft) } as unknown as Tag;
  putWithinLimits(store, kind, draft.name, tag);
  return tag;
}

export function createTag(call: RouteCall, kind: TagKind): Tag {
  const { store, clock, body } = call;
  const draft = parseBody(schema, body, 'request');
  const { parent, namespace } = parentOf(store, kind, draft.parent);
  const namespacedName = `${namespace}/${draft.shortName}`;
  if (listTags(store, kind, parent).some(({ shortName }) => shortName === draft.shortName)) {
    throw new GkeError('alreadyExists', `The resource '${namespacedName}' already exists.`);
  }
  const name = `${kind}/${numericId(randomUUID(), 15)}`;
  return save(call, kind, { ...draft, name, parent, namespacedName, createTime: timestamp(clock) });
}

export function updateTag(call: RouteCall, kind: TagKind, name: string): Tag {
  const tag = getTag(call.store, kind, name);
  checkEtag(call.body.etag, tag, 'resource');
  const sent = parseBody(changesSchema, call.body, 'request');
  const fields = maskedFields(call.query.get('updateMask') || '*', Object.keys(changesSchema.shape));
  return save(call, kind, { ...tag, ...Object.fromEntries(fields.map((field) => [field, Reflect.get(sent, field)])) });
}

export function deleteTag({ store, query }: RouteCall, kind: TagKind, name: string): Tag {
  const tag = getTag(store, kind, name);
  checkEtag(query.get('etag'), tag, 'resource');
  const [value] = kind === 'tagKeys' ? listTags(store, 'tagValues', name) : [];
  if (value) throw new GkeError('inUse', `Cannot delete tag key '${name}', because it has the value '${value.name}'.`);
  store.transaction(() => {
    store.resources.delete(kind, name);
    store.resources.delete(POLICIES, name);
  });
  return tag;
}
