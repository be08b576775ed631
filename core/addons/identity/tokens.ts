// The metadata server's tokens. As on GKE, IAM Credentials decides who gets those of a Google service account.
import { STATUS_CODES } from 'node:http';
import { AppClosedError } from '../../agent/addon.ts';
import { scopeUrl } from '../../gke/scopes.ts';
import type { PodIdentity } from '../../identity/pods.ts';
import { refusalIn } from '../../identity/refusal.ts';
import { signToken, TOKEN_SECONDS, type Claims } from '../../identity/tokens.ts';
import type { Workload } from '../../protocol/iam.ts';
import { CREDENTIALS_HOST } from '../../protocol/metadata.ts';
import type { Context } from './callers.ts';

export const WORKLOAD_SCOPES = ['cloud-platform', 'userinfo.email'].map(scopeUrl);

const YES_COUNTS_MS = 60_000;

const BINDING_ADVICE = `
This error could be caused by a missing IAM policy binding on the target IAM service account.
For more information, refer to the Workload Identity documentation:
\thttps://cloud.google.com/kubernetes-engine/docs/how-to/workload-identity#authenticating_to
`;

function sign({ config, clock }: Context, claims: Pick<Claims, 'principal' | 'via'>): string {
  const expires = clock.now() + TOKEN_SECONDS * 1000;
  return signToken(config.tokenKey, { ...claims, expires, issuer: config.clusterId });
}

function askIam(
  context: Context,
  { principal }: PodIdentity,
  email: string,
  call: string,
  body: object,
): Promise<Response> {
  const url = `https://${CREDENTIALS_HOST}/v1/projects/-/serviceAccounts/${encodeURIComponent(email)}:${call}`;
  const headers = { authorization: `Bearer ${sign(context, { principal })}`, 'user-agent': 'gke-metadata-server' };
  return context.app(new Request(url, { method: 'POST', headers, body: JSON.stringify(body) }));
}

async function refusal(what: string, reply: Response): Promise<Response> {
  const { status } = reply;
  const message = await refusalIn(reply);
  const advice = status === 403 ? BINDING_ADVICE : '\n';
  return new Response(
    `Unable to generate ${what} token; IAM returned ${status} ${STATUS_CODES[status]}: ${message}${advice}`,
    { status },
  );
}

function granted(token: string): Response {
  return Response.json({ access_token: token, expires_in: TOKEN_SECONDS - 1, token_type: 'Bearer' });
}

/** IAM's refusal, if it has one. Each use of a token is judged again, so a yes that is old or assumed gives nothing away. */
async function refusalToActAs(context: Context, workload: Workload, email: string): Promise<Response | undefined> {
  const { allowed, clock } = context;
  const pair = `${workload.uid} ${email}`;
  if ((allowed.get(pair) ?? 0) > clock.now()) return undefined;
  try {
    const reply = await askIam(context, { principal: workload }, email, 'generateAccessToken', {
      scope: WORKLOAD_SCOPES,
    });
    if (!reply.ok) return await refusal('access', reply);
    await reply.arrayBuffer();
    allowed.set(pair, clock.now() + YES_COUNTS_MS);
  } catch (error) {
    if (!(error instanceof AppClosedError)) throw error;
  }
  return undefined;
}

/** A node's token has the scopes of its pool, whichever are asked for. */
export async function accessToken(
  context: Context,
  identity: PodIdentity,
  scopes = WORKLOAD_SCOPES,
): Promise<Response> {
  const { principal, actsAs: email } = identity;
  if (!email) return granted(sign(context, { principal }));
  const account = { kind: 'account', email, scopes, holder: principal.holder } as const;
  const claims = { principal: account, via: { caller: principal, delegates: [] } };
  return (await refusalToActAs(context, principal, email)) ?? granted(sign(context, claims));
}

export async function idToken(
  context: Context,
  identity: PodIdentity,
  audience: string,
  full: boolean,
): Promise<Response> {
  const { principal, actsAs } = identity;
  const email = principal.kind === 'account' ? principal.email : actsAs;
  if (!email) {
    const text =
      'Your Kubernetes service account is not annotated with a target Google service account, which is a ' +
      'requirement for retrieving Identity Tokens using Workload Identity.\n';
    return new Response(text, { status: 404 });
  }
  const body = { audience, includeEmail: full || principal.kind === 'workload' };
  const reply = await askIam(context, identity, email, 'generateIdToken', body);
  return reply.ok ? new Response(((await reply.json()) as { token: string }).token) : refusal('identity', reply);
}
