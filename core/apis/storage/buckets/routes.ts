import { GkeError } from '../../../gke/errors.ts';
import { PROJECT_ID } from '../../../gke/names.ts';
import { timestamp } from '../../../timing/clock.ts';
import { deletePolicy, policyName } from '../../iam/policies.ts';
import { mergePatch, type Body } from '../../shared/input.ts';
import { putWithinLimits } from '../../shared/limits.ts';
import { pageOf } from '../../shared/pages.ts';
import { projectNumber, projectOfNumber } from '../../shared/projects.ts';
import { checkAcl, holderOf, may, permitted, permittedInProject } from '../access.ts';
import { checkConditions, conditionsOf, METAGENERATION_CONDITIONS } from '../conditions.ts';
import { etagOf, route, type StorageCall } from '../route.ts';
import { bucketPolicy, grantDefaults, setBucketPolicy } from './policy.ts';
import { allBuckets, bucketPath, BUCKETS, findBucket, getBucket, type Bucket } from './records.ts';
import { locationType, parseIdentity, parseSettings, withoutOlderNames } from './settings.ts';

const BUCKET = '/storage/v1/b/{bucket}';
const ACLS = ['predefinedAcl', 'predefinedDefaultObjectAcl'];
const WEEK_SECONDS = '604800';

function view({ store, origin }: StorageCall, bucket: Bucket): object {
  const { project, settings, ...facts } = bucket;
  const { iamConfiguration, retentionPolicy, softDeletePolicy, customPlacementConfig } = settings;
  const type = customPlacementConfig ? 'dual-region' : locationType(bucket.location);
  return {
    kind: 'storage#bucket',
    selfLink: `${origin}/storage/v1/b/${bucket.name}`,
    id: bucket.name,
    projectNumber: projectNumber(store, project),
    ...facts,
    metageneration: String(bucket.metageneration),
    etag: etagOf(bucket),
    locationType: type,
    rpo: type === 'region' ? undefined : 'DEFAULT',
    ...settings,
    iamConfiguration: { ...iamConfiguration, bucketPolicyOnly: iamConfiguration.uniformBucketLevelAccess },
    retentionPolicy: retentionPolicy && { effectiveTime: bucket.timeCreated, ...retentionPolicy },
    softDeletePolicy: {
      retentionDurationSeconds: WEEK_SECONDS,
      effectiveTime: bucket.timeCreated,
      ...softDeletePolicy,
    },
  };
}

function projectOf(call: StorageCall, permission: string): string {
  const named = call.query.get('project') ?? '';
  const project = projectOfNumber(call.store, named) ?? named;
  if (!PROJECT_ID.test(project)) {
    throw call.principal.kind === 'anonymous'
      ? new GkeError('unauthenticated', 'Request is missing its bearer token.')
      : new GkeError('badRequest', project ? 'Invalid parameter: project' : 'Required parameter: project');
  }
  permittedInProject(call, project, permission);
  return project;
}

function list(call: StorageCall): object {
  const project = projectOf(call, 'buckets.list');
  const prefix = call.query.get('prefix') ?? '';
  const all = allBuckets(call.store).filter((bucket) => bucket.project === project && bucket.name.startsWith(prefix));
  const { items, nextPageToken } = pageOf(all, ({ name }) => name, call.query, 'maxResults');
  return { kind: 'storage#buckets', nextPageToken, ...(items[0] && { items: items.map((each) => view(call, each)) }) };
}

function save(call: StorageCall, bucket: Bucket): void {
  checkAcl(call, bucket);
  putWithinLimits(call.store, BUCKETS, bucketPath(bucket.name), bucket);
}

function insert(call: StorageCall): object {
  const { store, body } = call;
  const project = projectOf(call, 'buckets.create');
  const identity = parseIdentity(body);
  const taken = findBucket(store, identity.name);
  if (taken) {
    throw new GkeError(
      'conflict',
      taken.project === project
        ? 'Your previous request to create the named bucket succeeded and you already own it.'
        : 'The requested bucket name is not available. The bucket namespace is shared by all users of the system. ' +
            'Please select a different name and try again.',
    );
  }
  const now = timestamp(call.clock);
  const settings = parseSettings(withoutOlderNames(body));
  const bucket = { ...identity, project, metageneration: 1, timeCreated: now, updated: now, settings };
  store.transaction(() => {
    save(call, bucket);
    grantDefaults(store, bucket);
  });
  return view(call, bucket);
}

function matching(call: StorageCall, name: string, permission: string): Bucket {
  const bucket = permitted(call, name, permission);
  checkConditions(conditionsOf(call.query), bucket);
  return bucket;
}

function change(call: StorageCall, name: string, base: (bucket: Bucket) => Body): object {
  const bucket = matching(call, name, 'buckets.update');
  const settings = parseSettings(mergePatch(base(bucket), withoutOlderNames(call.body)));
  const next = { ...bucket, settings, metageneration: bucket.metageneration + 1, updated: timestamp(call.clock) };
  save(call, next);
  return view(call, next);
}

function remove(call: StorageCall, name: string): void {
  const { store } = call;
  const bucket = matching(call, name, 'buckets.delete');
  if (!store.objects.isEmpty(name)) throw new GkeError('conflict', 'The bucket you tried to delete is not empty.');
  store.transaction(() => {
    store.resources.delete(BUCKETS, bucketPath(name));
    deletePolicy(store, policyName(holderOf(bucket)));
  });
}

function testPermissions(call: StorageCall, name: string): object {
  const bucket = getBucket(call.store, name);
  const asked = new URL(call.request.url).searchParams.getAll('permissions');
  const permissions = asked.filter((permission) => may(call, bucket, permission.replace(/^storage\./, '')));
  return { kind: 'storage#testIamPermissionsResponse', ...(permissions[0] && { permissions }) };
}

function layout(call: StorageCall, name: string): object {
  const { location } = permitted(call, name, 'objects.list');
  // Folders are not served as resources, so clients must treat every bucket as flat.
  const hierarchicalNamespace = { enabled: false };
  const place = { location, locationType: locationType(location) };
  return { kind: 'storage#storageLayout', bucket: name, ...place, hierarchicalNamespace };
}

/** Clients look for these as they empty a bucket. None can be made here. */
const NEVER_MADE = ['anywhereCaches', 'managedFolders', 'notificationConfigs'].map((kind) =>
  route(
    'GET',
    `${BUCKET}/${kind}`,
    (call, { bucket }) => permitted(call, bucket, 'objects.list') && { kind: `storage#${kind}` },
  ),
);

const CHANGE = [...METAGENERATION_CONDITIONS, ...ACLS];

export const BUCKET_ROUTES = [
  route('GET', '/storage/v1/b', list, ['project', 'prefix', 'maxResults', 'pageToken']),
  route('POST', '/storage/v1/b', insert, ['project', ...ACLS]),
  route(
    'GET',
    BUCKET,
    (call, { bucket }) => view(call, matching(call, bucket, 'buckets.get')),
    METAGENERATION_CONDITIONS,
  ),
  route('PATCH', BUCKET, (call, { bucket }) => change(call, bucket, ({ settings }) => settings), CHANGE),
  route('PUT', BUCKET, (call, { bucket }) => change(call, bucket, () => ({})), CHANGE),
  route('DELETE', BUCKET, (call, { bucket }) => remove(call, bucket), METAGENERATION_CONDITIONS),
  route('GET', `${BUCKET}/iam`, (call, { bucket }) =>
    bucketPolicy(call.store, permitted(call, bucket, 'buckets.getIamPolicy')),
  ),
  route('PUT', `${BUCKET}/iam`, (call, { bucket: name }) => {
    const bucket = permitted(call, name, 'buckets.setIamPolicy');
    setBucketPolicy(call.store, bucket, call.body);
    return bucketPolicy(call.store, bucket);
  }),
  route('GET', `${BUCKET}/iam/testPermissions`, (call, { bucket }) => testPermissions(call, bucket)),
  route('GET', `${BUCKET}/storageLayout`, (call, { bucket }) => layout(call, bucket)),
  ...NEVER_MADE,
  route('GET', '/storage/v1/projects/{project}/serviceAccount', (call, { project }) => {
    const id = projectOfNumber(call.store, project) ?? project;
    permittedInProject(call, id, 'buckets.list');
    const email = `service-${projectNumber(call.store, id)}@gs-project-accounts.iam.gserviceaccount.com`;
    return { kind: 'storage#serviceAccount', email_address: email };
  }),
];
