// Puts a call to IAM. Permissions are named without `artifactregistry.`.
import { GkeError } from '../../gke/errors.ts';
import type { Principal } from '../../protocol/iam.ts';
import { judge, LACKS_SCOPES, projectHolder, type Judging, type Question } from '../iam/judge.ts';
import { repositoryName, type RepositoryKey } from './records.ts';

/** Without a repository, it is about the location, where only the project's policy counts. */
export type Subject = Omit<RepositoryKey, 'repository'> & { repository?: string };

export function questionOf({ project, location, repository }: Subject, permission: string): Question {
  if (repository === undefined) {
    const resource = `projects/${project}/locations/${location}`;
    return { permission, on: projectHolder(project), resource };
  }
  const resource = repositoryName({ project, location, repository });
  return { permission, on: { kind: 'repository', id: `${location}/${repository}`, project }, resource };
}

/** Google's words for the refusal, which is recorded, or nothing if the caller may. */
export function refusalOf(context: Judging, principal: Principal, subject: Subject, verb: string): string | undefined {
  const question = questionOf(subject, `artifactregistry.${verb}`);
  const refusal = judge(context, principal, question);
  if (!refusal) return undefined;
  if (refusal.cause === 'scope') return LACKS_SCOPES;
  return `Permission "${question.permission}" denied on resource "${question.resource}" (or it may not exist)`;
}

/** It comes before any look-up, so a caller without the permission cannot learn what exists. */
export function permit(call: Judging & { principal: Principal }, subject: Subject, verb: string): void {
  const refusal = refusalOf(call, call.principal, subject, verb);
  if (refusal) throw new GkeError('forbidden', refusal);
}
