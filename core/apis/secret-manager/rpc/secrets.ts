import { zonesOf } from '../../../gke/catalog/locations.ts';
import { GkeError } from '../../../gke/errors.ts';
import type { SecretJson } from '../../../gke/generated/google/cloud/secretmanager/v1/resources_pb.ts';
import type * as Api from '../../../gke/generated/google/cloud/secretmanager/v1/service_pb.ts';
import { compact, secondsOf, valueAt, without, withValueAt } from '../../../gke/json.ts';
import { RESOURCE_KEY, RESOURCE_VALUE } from '../../../gke/rules/labels.ts';
import { timestamp } from '../../../timing/clock.ts';
import { maskedFields } from '../../shared/parameters.ts';
import { nameOf, permitted, type SecretCall } from '../access.ts';
import { newestFirst } from '../listing.ts';
import { allSecrets, checkEtag, findSecret, getSecret, removeSecret, revised, saveSecret } from '../records.ts';
import type { SecretRecord } from '../records.ts';

const DAY_SECONDS = 86_400;
const CENTURY_MS = 100 * 366 * DAY_SECONDS * 1000;
const CHANGEABLE = [
  ...'labels annotations topics expireTime ttl versionAliases versionDestroyTtl replication'.split(' '),
  ...'rotation rotation.nextRotationTime rotation.rotationPeriod'.split(' '),
];

function invalid(message: string): GkeError {
  return new GkeError('badRequest', message);
}

/** The regions that hold the secret, or none where Google chooses. */
function placesOf({ replication }: SecretJson): string[] {
  const places = replication?.userManaged?.replicas?.map(({ location = '' }) => location) ?? [];
  if (!replication?.automatic && places.length === 0)
    throw invalid('Secret must be provided with a replication policy.');
  const unknown = places.find((place) => zonesOf(place).length === 0);
  if (unknown !== undefined) throw invalid(`Location [${unknown.slice(0, 100)}] is not supported.`);
  return places;
}

function check({ resource, latest }: SecretRecord): void {
  const { labels = {}, versionAliases = {}, versionDestroyTtl, rotation, topics } = resource;
  placesOf(resource);
  for (const [key, value] of Object.entries(labels)) {
    if (RESOURCE_KEY.test(key) && RESOURCE_VALUE.test(value)) continue;
    throw invalid(`Invalid label [${key.slice(0, 100)}]. Its key and value must be lowercase, and at most 63 long.`);
  }
  for (const [alias, number] of Object.entries(versionAliases)) {
    const shown = alias.slice(0, 100);
    if (!/^[a-z][\w-]{0,62}$/i.test(alias) || /^(latest|new)$/i.test(alias)) throw invalid(`Invalid alias [${shown}].`);
    if (Number(number) < 1 || Number(number) > latest) throw invalid(`The version of alias [${shown}] does not exist.`);
  }
  const days = secondsOf(versionDestroyTtl) / DAY_SECONDS;
  if (versionDestroyTtl && (days < 1 || days > 1000)) throw invalid('version_destroy_ttl must be from 1 to 1000 days.');
  if (rotation && Object.keys(rotation).length > 0 && !topics)
    throw invalid('A secret with a rotation must have topics.');
}

/** A `ttl` is kept as the time at which it ends. */
function save(call: SecretCall, record: SecretRecord, earlier?: SecretJson): SecretJson {
  const now = call.clock.now();
  const { ttl, tags: _, ...resource } = compact(record.resource);
  if (ttl) resource.expireTime = new Date(now + secondsOf(ttl) * 1000).toISOString();
  const left = Date.parse(resource.expireTime ?? '') - now;
  if (resource.expireTime !== earlier?.expireTime && (left < 60_000 || left > CENTURY_MS)) {
    throw invalid('The expiration must be at least 60 seconds and at most 100 years from now.');
  }
  const next = { ...record, resource: revised(resource) };
  check(next);
  saveSecret(call, next);
  return next.resource;
}

export function ListSecrets(call: SecretCall, request: Api.ListSecretsRequestJson): object {
  const { project } = permitted(call, 'project', request.parent, 'secrets.list');
  return newestFirst(
    'secrets',
    allSecrets(call, project),
    ({ resource }) => Date.parse(resource.createTime ?? ''),
    request,
  );
}

export function CreateSecret(call: SecretCall, request: Api.CreateSecretRequestJson): SecretJson {
  const { project } = permitted(call, 'project', request.parent, 'secrets.create');
  const { secretId: secret = '' } = request;
  if (!/^[\w-]{1,255}$/.test(secret)) {
    throw invalid(
      `The provided Secret ID [${secret.slice(0, 300)}] does not match the expected format [[a-zA-Z_0-9-]{1,255}]`,
    );
  }
  const name = nameOf(call, { project, secret });
  if (findSecret(call, { project, secret })) throw new GkeError('alreadyExists', `Secret [${name}] already exists.`);
  const resource = { name, ...without(request.secret ?? {}, ['name']), createTime: timestamp(call.clock) };
  return save(call, { project, secret, latest: 0, resource });
}

export function GetSecret(call: SecretCall, { name }: Api.GetSecretRequestJson): SecretJson {
  return getSecret(call, permitted(call, 'secret', name, 'secrets.get')).resource;
}

export function UpdateSecret(call: SecretCall, { secret = {}, updateMask }: Api.UpdateSecretRequestJson): SecretJson {
  const record = getSecret(call, permitted(call, 'secret', secret.name, 'secrets.update'));
  checkEtag(secret.etag, record.resource);
  if (!updateMask) throw invalid('Field [update_mask] is required.');
  const fields = maskedFields(updateMask, CHANGEABLE);
  const resource = fields.reduce(
    (next, field) => withValueAt(next, field, valueAt(secret, field)),
    fields.includes('ttl') ? without(record.resource, ['expireTime']) : record.resource,
  );
  if (placesOf(resource).join() !== placesOf(record.resource).join()) {
    throw invalid('The locations of a replication policy cannot be changed.');
  }
  return save(call, { ...record, resource }, record.resource);
}

export function DeleteSecret(call: SecretCall, { name, etag }: Api.DeleteSecretRequestJson): object {
  const record = getSecret(call, permitted(call, 'secret', name, 'secrets.delete'));
  checkEtag(etag, record.resource);
  removeSecret(call, record);
  return {};
}
