import * as z from 'zod';
import { GkeError } from '../../gke/errors.ts';
import { TOKEN_SECONDS } from '../../identity/tokens.ts';
import type { Account, Workload } from '../../protocol/iam.ts';
import type { ApiContext, ApiHandler } from '../api.ts';
import { refusedLink } from '../iam/impersonation.ts';
import { requireToken } from '../iam/judge.ts';
import { findServiceAccount, type ServiceAccount } from '../iam/service-accounts.ts';
import { issueToken } from '../iam/tokens.ts';
import { parseBody } from '../shared/input.ts';
import { route, router, type RouteCall } from '../shared/router.ts';
import { publicKeys, signIdToken } from './id-tokens.ts';

const ACCOUNT = '/v1/projects/{project}/serviceAccounts/{account}';
const NAME_PREFIX = 'projects/-/serviceAccounts/';
const LIFETIME = `Must be as in 600s, and at most ${TOKEN_SECONDS}s.`;

const delegates = z
  .array(z.string().startsWith(NAME_PREFIX, `Must start with ${NAME_PREFIX}.`))
  .max(10)
  .default([]);

const accessSchema = z.object({
  delegates,
  scope: z.array(z.string().min(1).max(200)).max(30),
  lifetime: z
    .string()
    .regex(/^\d+(\.\d+)?s$/, LIFETIME)
    .transform(parseFloat)
    .refine((seconds) => seconds <= TOKEN_SECONDS, LIFETIME)
    .optional(),
});

// gcloud and Google's Python library send a flag as text.
const flag = z.union([z.boolean(), z.stringbool()]);
const idSchema = z.object({ delegates, audience: z.string().min(1).max(2000), includeEmail: flag.optional() });

interface Impersonation {
  account: ServiceAccount;
  /** Absent for the owner. */
  via?: { caller: Workload | Account; delegates: string[] };
}

function impersonate(
  call: RouteCall,
  at: { project: string; account: string },
  through: string[],
  verb: 'getAccessToken' | 'getOpenIdToken',
): Impersonation {
  const { store, principal: caller } = call;
  requireToken(caller);
  if (at.project !== '-') throw new GkeError('badRequest', `The name must start with ${NAME_PREFIX}.`);
  const find = (id: string): ServiceAccount => {
    const found = findServiceAccount(store, id);
    if (!found) throw new GkeError('notFound', `Not found; Gaia id not found for email ${id}`);
    return found;
  };
  const account = find(at.account);
  const emails = through.map((name) => find(name.slice(NAME_PREFIX.length)).email);
  // A node's metadata server gives its ID tokens with no role.
  const isOwn =
    verb === 'getOpenIdToken' && caller.kind === 'account' && caller.ofNode && caller.email === account.email;
  const refused = !isOwn && refusedLink(call, caller, [...emails, account.email], verb);
  if (refused) throw new GkeError('forbidden', refused);
  if (account.disabled) throw new GkeError('forbidden', `The service account ${account.email} is disabled.`);
  return { account, via: caller.kind === 'owner' ? undefined : { caller, delegates: emails } };
}

const ROUTES = [
  route('POST', `${ACCOUNT}:generateAccessToken`, (at, call) => {
    const { scope, lifetime, delegates: through } = parseBody(accessSchema, call.body, 'request');
    const { account, via } = impersonate(call, at, through, 'getAccessToken');
    const expires = (Math.floor(call.clock.now() / 1000) + Math.ceil(lifetime || TOKEN_SECONDS)) * 1000;
    const principal: Account = { kind: 'account', email: account.email, scopes: scope, holder: via?.caller.holder };
    return {
      accessToken: issueToken(call.store, { principal, expires, via, accountId: account.uniqueId }),
      // Google's Python library cannot read fractions of a second.
      expireTime: new Date(expires).toISOString().replace('.000', ''),
    };
  }),
  route('POST', `${ACCOUNT}:generateIdToken`, async (at, call) => {
    const { audience, includeEmail, delegates: through } = parseBody(idSchema, call.body, 'request');
    const { email, uniqueId } = impersonate(call, at, through, 'getOpenIdToken').account;
    const iat = Math.floor(call.clock.now() / 1000);
    const claims = { aud: audience, azp: uniqueId, sub: uniqueId, iat, exp: iat + TOKEN_SECONDS };
    return {
      token: await signIdToken(call.store, { ...claims, ...(includeEmail && { email, email_verified: true }) }),
    };
  }),
  route('GET', '/oauth2/v3/certs', (_at, { store }) => publicKeys(store)),
];

export function open(context: ApiContext): ApiHandler {
  return router(context, ROUTES);
}
