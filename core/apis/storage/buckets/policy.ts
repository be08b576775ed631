// A bucket's IAM policy, in Cloud Storage's own shape.
import { GkeError } from '../../../gke/errors.ts';
import type { Store } from '../../../store/store.ts';
import { EVERYONE } from '../../iam/judge.ts';
import { getPolicy, policyName, setPolicy } from '../../iam/policies.ts';
import type { Body } from '../../shared/input.ts';
import { holderOf } from '../access.ts';
import { conditionNotMet } from '../conditions.ts';
import { hasUniformAccess, type Bucket } from './records.ts';

export function bucketPolicy(store: Store, bucket: Bucket): object {
  const resourceId = `projects/_/buckets/${bucket.name}`;
  return { kind: 'storage#policy', resourceId, ...getPolicy(store, policyName(holderOf(bucket))) };
}

export function setBucketPolicy(store: Store, bucket: Bucket, { bindings, etag }: Body): void {
  const name = policyName(holderOf(bucket));
  const current = getPolicy(store, name);
  if (etag && etag !== current.etag) throw conditionNotMet();
  store.transaction(() => {
    const next = setPolicy(store, bucket.project, name, { policy: { bindings } }).bindings ?? [];
    if (!hasUniformAccess(bucket) && next.some(({ condition }) => condition)) {
      throw new GkeError(
        'conditionNotMet',
        'To set IAM conditions in this bucket, enable uniform bucket-level access.',
      );
    }
    const [before, after] = [current.bindings ?? [], next].map((all) => all.flatMap(({ members = [] }) => members));
    const opened = after?.some((member) => EVERYONE.includes(member) && !before?.includes(member));
    if (opened && bucket.settings.iamConfiguration.publicAccessPrevention === 'enforced') {
      const text = 'The member bindings allUsers and allAuthenticatedUsers are not allowed';
      throw new GkeError('conditionNotMet', `${text} since public access prevention is enforced.`);
    }
  });
}

/** What a new bucket grants those who hold a basic role on its project. Without uniform access, ACLs cover objects. */
export function grantDefaults(store: Store, bucket: Bucket): void {
  const { project } = bucket;
  const bindings = ['Bucket', ...(hasUniformAccess(bucket) ? ['Object'] : [])].flatMap((kind) => [
    { role: `roles/storage.legacy${kind}Owner`, members: [`projectEditor:${project}`, `projectOwner:${project}`] },
    { role: `roles/storage.legacy${kind}Reader`, members: [`projectViewer:${project}`] },
  ]);
  setBucketPolicy(store, bucket, { bindings });
}
