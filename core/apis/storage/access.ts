// Puts calls to IAM, and refuses in Cloud Storage's words. Permissions are named without `storage.`.
import { GkeError } from '../../gke/errors.ts';
import type { PolicyHolder } from '../../protocol/iam.ts';
import { judge, projectHolder, weigh, type Question } from '../iam/judge.ts';
import { getBucket, hasUniformAccess, type Bucket } from './buckets/records.ts';
import type { StorageCall } from './route.ts';

export function holderOf({ name, project }: Bucket): PolicyHolder {
  return { kind: 'bucket', id: name, project };
}

function questionOf(bucket: Bucket, permission: string, object?: string): Question {
  const resource = `projects/_/buckets/${bucket.name}${object === undefined ? '' : `/objects/${object}`}`;
  const nonPublic = bucket.settings.iamConfiguration.publicAccessPrevention === 'enforced';
  return { permission: `storage.${permission}`, on: holderOf(bucket), resource, nonPublic };
}

function demand(call: StorageCall, question: Question, noun: string): void {
  const { principal } = call;
  const refusal = judge(call, principal, question);
  if (!refusal) return;
  call.warnings.push(...refusal.notes);
  if (refusal.cause === 'scope') throw new GkeError('forbidden', 'Provided scope(s) are not authorized');
  const anonymous = principal.kind === 'anonymous';
  const who = principal.kind === 'account' ? principal.email : anonymous ? 'Anonymous caller' : 'Caller';
  throw new GkeError(
    anonymous ? 'unauthenticated' : 'forbidden',
    `${who} does not have ${question.permission} access to the Google Cloud ${noun}. ` +
      `Permission '${question.permission}' denied on resource (or it may not exist).`,
  );
}

/** The bucket, if it exists and the caller has the permission on it or on the object. */
export function permitted(call: StorageCall, name: string, permission: string, object?: string): Bucket {
  const bucket = getBucket(call.store, name);
  demand(call, questionOf(bucket, permission, object), object === undefined ? 'Storage bucket' : 'Storage object');
  if (call.principal.kind === 'workload' && permission === 'objects.create' && !hasUniformAccess(bucket)) {
    const text = 'The type of authentication token used for this request requires that Uniform Bucket Level Access';
    throw new GkeError('conditionNotMet', `${text} be enabled.`);
  }
  return bucket;
}

export function permittedInProject(call: StorageCall, project: string, permission: string): void {
  const on = projectHolder(project);
  demand(call, { permission: `storage.${permission}`, on, resource: `projects/${project}` }, 'project');
}

export function may(call: StorageCall, bucket: Bucket, permission: string, object?: string): boolean {
  return !weigh(call, call.principal, questionOf(bucket, permission, object));
}

/** ACLs are not kept. One that Cloud Storage would refuse is refused, and any other draws a warning. */
export function checkAcl({ query, body, warnings }: StorageCall, bucket: Bucket): void {
  const named = [...query].some(
    ([name, value]) => /predefined\w*Acl$/i.test(name) && !['', 'bucketOwnerFullControl'].includes(value),
  );
  const listed = [body.acl, body.defaultObjectAcl].some((acl) => Array.isArray(acl) && acl.length > 0);
  if (!named && !listed) return;
  if (hasUniformAccess(bucket)) {
    throw new GkeError('badRequest', 'Cannot insert legacy ACL when uniform bucket-level access is enabled.');
  }
  warnings.push('Drydock keeps no ACLs, so this one grants nothing. Use an IAM binding.');
}
