import type { Principal } from '../../protocol/iam.ts';
import { judge, LACKS_SCOPES, type Judging } from './judge.ts';
import { CLOUD_PLATFORM } from './scopes.ts';
import { findServiceAccount } from './service-accounts.ts';

/**
 * Whether `caller` may get a token of the last of `emails`, by way of those before it.
 * Returns Google's words for the first link that does not hold.
 */
export function refusedLink(
  context: Judging,
  caller: Principal,
  emails: string[],
  verb: 'getAccessToken' | 'getOpenIdToken',
): string | undefined {
  let from = caller;
  for (const [index, email] of emails.entries()) {
    const permission = `iam.serviceAccounts.${index === emails.length - 1 ? verb : 'implicitDelegation'}`;
    const denied = `Permission '${permission}' denied on resource (or it may not exist).`;
    const account = findServiceAccount(context.store, email);
    if (!account) return denied;
    const on = { kind: 'serviceAccount', id: email, project: account.projectId } as const;
    const refusal = judge(context, from, {
      permission,
      on,
      resource: `projects/-/serviceAccounts/${account.uniqueId}`,
    });
    if (refusal) return refusal.cause === 'scope' ? LACKS_SCOPES : denied;
    from = { kind: 'account', email, scopes: [CLOUD_PLATFORM] };
  }
  return undefined;
}
