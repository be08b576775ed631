import { REPOSITORY_LOCATIONS } from '../../gke/catalog/locations.ts';
import { asRefusal, GkeError } from '../../gke/errors.ts';
import { valueAt, withValueAt } from '../../gke/json.ts';
import { timestamp } from '../../timing/clock.ts';
import { invalidField } from '../shared/errors.ts';
import { listReply } from '../shared/pages.ts';
import { maskedFields } from '../shared/parameters.ts';
import type { RouteCall } from '../shared/router.ts';
import { permit, type Subject } from './access.ts';
import { doneOperation, TYPES } from './operations.ts';
import { noteForPurge, purgeDeleted } from './purge.ts';
import * as records from './records.ts';
import type { Repository, RepositoryKey } from './records.ts';
import { CHANGEABLE, parseSettings } from './settings.ts';

const ID = /^[a-z]([a-z\d-]{0,61}[a-z\d])?$/;
const GCR_LOCATIONS = new Map([
  ['gcr.io', 'us'],
  ['us.gcr.io', 'us'],
  ['eu.gcr.io', 'europe'],
  ['asia.gcr.io', 'asia'],
]);

function checkLocation({ location }: Subject): void {
  if (REPOSITORY_LOCATIONS.includes(location)) return;
  const shown = location.slice(0, 100);
  throw new GkeError('badRequest', `Invalid location "${shown}". It must be a region, "us", "europe" or "asia".`);
}

export function view(record: Repository): object {
  const { settings, createTime, updateTime } = record;
  const registryUri = records.registryUri(record, settings.format);
  return { name: records.repositoryName(record), ...settings, createTime, updateTime, registryUri };
}

/** The repository, once the caller is known to have the permission on it. */
export function permitted(call: RouteCall, key: RepositoryKey, verb: string): Repository {
  checkLocation(key);
  permit(call, key, verb);
  const record = records.findRepository(call.store, key);
  if (!record) throw new GkeError('notFound', 'Requested entity was not found.');
  return record;
}

export function listRepositories(place: Omit<RepositoryKey, 'repository'>, call: RouteCall): object {
  checkLocation(place);
  permit(call, place, 'repositories.list');
  const all = records.allRepositories(call.store, place).map(view);
  return listReply('repositories', all, (each) => String(valueAt(each, 'name')), call.query);
}

export async function createRepository({ project, location }: Subject, call: RouteCall): Promise<object> {
  const { store, query } = call;
  checkLocation({ project, location });
  permit(call, { project, location }, 'repositories.create');
  const repository = query.get('repositoryId') ?? query.get('repository_id') ?? '';
  if (!ID.test(repository) && GCR_LOCATIONS.get(repository) !== location) {
    const rule = 'It must be 1 to 63 lowercase letters, digits and hyphens, from a letter to a letter or a digit.';
    throw invalidField('repositoryId', repository, rule);
  }
  const now = timestamp(call.clock);
  const settings = parseSettings(call.body);
  const record = { project, location, repository, createTime: now, updateTime: now, settings };
  // Or the purge of an earlier one of this name could take the new one's images.
  await purgeDeleted(call).catch(asRefusal);
  if (records.findRepository(store, record)) throw new GkeError('alreadyExists', 'the repository already exists');
  return store.transaction(() => {
    records.saveRepository(store, record);
    return doneOperation(call, record, { '@type': `${TYPES}.Repository`, ...view(record) });
  });
}

export function updateRepository(key: RepositoryKey, call: RouteCall): object {
  const record = permitted(call, key, 'repositories.update');
  const mask = call.query.get('updateMask') ?? call.query.get('update_mask');
  const fields = mask
    ? maskedFields(mask, [...CHANGEABLE, 'dockerConfig.immutableTags', 'vulnerabilityScanningConfig.enablementConfig'])
    : CHANGEABLE.filter((field) => field in call.body);
  const changed = fields.reduce((next, field) => withValueAt(next, field, valueAt(call.body, field)), record.settings);
  const next = { ...record, settings: parseSettings(changed), updateTime: timestamp(call.clock) };
  records.saveRepository(call.store, next);
  return view(next);
}

export async function deleteRepository(key: RepositoryKey, call: RouteCall): Promise<object> {
  const record = permitted(call, key, 'repositories.delete');
  const operation = call.store.transaction(() => {
    records.removeRepository(call.store, record);
    if (record.settings.format === 'DOCKER') noteForPurge(call.store, records.registryUri(record));
    return doneOperation(call, record, { '@type': 'type.googleapis.com/google.protobuf.Empty' });
  });
  await purgeDeleted(call).catch(asRefusal);
  return operation;
}
