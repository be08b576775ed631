// Reads the name in a request, and puts the call to IAM. Permissions are named without `secretmanager.`.
import { GkeError } from '../../gke/errors.ts';
import type { PolicyHolder } from '../../protocol/iam.ts';
import type { ApiContext, Call } from '../api.ts';
import { judge, LACKS_SCOPES, projectHolder, type Question } from '../iam/judge.ts';
import { notEmulated } from '../shared/errors.ts';
import { projectNumber, projectOfNumber } from '../shared/projects.ts';

export interface SecretCall extends ApiContext, Pick<Call, 'principal' | 'warnings'> {
  /** In decimal, as the API has it. */
  crc32c: (bytes: Uint8Array) => string;
}

/** What a request is about. The parts that its name lacks are empty. */
export interface Address {
  project: string;
  secret: string;
  version: string;
}

const FORMATS = {
  project: 'projects/*',
  secret: 'projects/*/secrets/*',
  version: 'projects/*/secrets/*/versions/*',
};

export type Level = keyof typeof FORMATS;

export function addressOf({ store }: SecretCall, level: Level, name: string): Address {
  if (/^projects\/[^/]+\/locations\//.test(name)) throw notEmulated('regional secrets');
  const match = /^projects\/([\w.:-]{1,100})(?:\/secrets\/([\w-]{1,255})(?:\/versions\/([\w-]{1,63}))?)?$/.exec(name);
  const [, project, secret = '', version = ''] = match ?? [];
  if (!project || level !== (version ? 'version' : secret ? 'secret' : 'project')) {
    const shown = name.slice(0, 500);
    throw new GkeError(
      'badRequest',
      `The provided name [${shown}] does not match the expected format [${FORMATS[level]}]`,
    );
  }
  return { project: projectOfNumber(store, project) ?? project, secret, version };
}

/** As replies have it, with the project's number. */
export function nameOf(
  { store }: ApiContext,
  { project, secret, version }: Partial<Address> & { project: string },
): string {
  const parts = [
    `projects/${projectNumber(store, project)}`,
    secret && `secrets/${secret}`,
    version && `versions/${version}`,
  ];
  return parts.filter(Boolean).join('/');
}

export function holderOf({ project, secret }: Omit<Address, 'version'>): PolicyHolder {
  return secret ? { kind: 'secret', id: secret, project } : projectHolder(project);
}

export function questionOf(call: SecretCall, address: Address, permission: string): Question {
  return { permission, on: holderOf(address), resource: nameOf(call, address) };
}

/** It comes before any look-up, so a caller without the permission cannot learn what exists. */
export function permitted(call: SecretCall, level: Level, name: string | undefined, verb: string): Address {
  const address = addressOf(call, level, name ?? '');
  const permission = `secretmanager.${verb}`;
  const refusal = judge(call, call.principal, questionOf(call, address, permission));
  if (!refusal) return address;
  call.warnings.push(...refusal.notes);
  if (refusal.cause === 'scope') throw new GkeError('forbidden', LACKS_SCOPES);
  throw new GkeError('forbidden', `Permission '${permission}' denied for resource '${name}' (or it may not exist).`);
}
