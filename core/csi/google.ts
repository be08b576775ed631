// How a node's plugin calls Google as a pod: through the cluster agent, with that pod's service account token.
import { refusalIn } from '../identity/refusal.ts';
import { PLUGIN_PORT } from '../protocol/metadata.ts';

const ANSWER_WITHIN_MS = 30_000;

export interface PluginConfig {
  agentAddress: string;
}

export interface AccessToken {
  access_token: string;
  expires_in: number;
}

/** A reply of Google's that is no success. */
export class GoogleRefusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function googleOrigin({ agentAddress }: PluginConfig): string {
  return `http://${agentAddress}:${PLUGIN_PORT}`;
}

export async function callGoogle<T>(config: PluginConfig, token: string, path: string, method = 'GET'): Promise<T> {
  const init = { method, headers: { authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(ANSWER_WITHIN_MS) };
  const response = await fetch(googleOrigin(config) + path, init);
  if (response.ok) return (await response.json()) as T;
  throw new GoogleRefusal(response.status, (await refusalIn(response)).trim());
}

export function exchangeToken(config: PluginConfig, accountToken: string): Promise<AccessToken> {
  return callGoogle(config, accountToken, '/token', 'POST');
}
