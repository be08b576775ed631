// The one place that decides what a caller may do. Policies are read anew for each call, so a change acts at once.
import { GkeError } from '../../gke/errors.ts';
import type { Denial, PolicyHolder, Principal } from '../../protocol/iam.ts';
import type { Store } from '../../store/store.ts';
import { timestamp, type Clock } from '../../timing/clock.ts';
import { evaluateCondition } from './conditions.ts';
import { findRole } from './custom-roles.ts';
import { recordDenial } from './denials.ts';
import { membersFor } from './members.ts';
import { getPolicy, policyName, type Binding } from './policies.ts';
import { narrowestRole, PREDEFINED_ROLES } from './roles.ts';
import { scopesAllow } from './scopes.ts';

export interface Question {
  permission: string;
  /** Its policy and its project's add up. */
  on: PolicyHolder;
  /** As a condition's `resource.name` has it: `projects/_/buckets/B/objects/O`, `projects/NUMBER/secrets/S/versions/V`. */
  resource: string;
  /** Public access prevention: bindings to everyone count for nothing. */
  nonPublic?: boolean;
}

export type Refusal = Pick<Denial, 'cause' | 'notes'>;

export interface Judging {
  store: Store;
  clock: Clock;
}

const KNOWN = 'It knows only resource.name, resource.type, resource.service and request.time.';
export const EVERYONE = ['allUsers', 'allAuthenticatedUsers'];
/** What a bucket's policy may call those who hold a basic role on a project. */
const CONVENIENCE = /^project(Owner|Editor|Viewer):(.+)$/;

/** How most of Google's APIs refuse a token whose scopes fall short. */
export const LACKS_SCOPES = 'Request had insufficient authentication scopes.';

/** For an API that has nothing for a caller without a token. */
export function requireToken(principal: Principal): asserts principal is Exclude<Principal, { kind: 'anonymous' }> {
  if (principal.kind === 'anonymous')
    throw new GkeError('unauthenticated', 'Request is missing required authentication credential.');
}

export function projectHolder(project: string): PolicyHolder {
  return { kind: 'project', id: project, project };
}

function bindingsOf(store: Store, holder: PolicyHolder): Binding[] {
  return getPolicy(store, policyName(holder)).bindings ?? [];
}

function covers(store: Store, member: string, names: string[]): boolean {
  const [, basic, project] = CONVENIENCE.exec(member) ?? [];
  if (!basic || !project) return names.includes(member);
  return bindingsOf(store, projectHolder(project)).some(
    ({ role, members }) => role === `roles/${basic.toLowerCase()}` && members?.some((each) => names.includes(each)),
  );
}

/** True if the binding grants the permission. A text says why it does not, where one might expect that it does. */
function grants({ store, clock }: Judging, { role, condition }: Binding, question: Question): boolean | string {
  const { permission, resource } = question;
  const custom = role.startsWith('roles/') ? undefined : findRole(store, role);
  const permissions = custom ? (custom.includedPermissions ?? []) : PREDEFINED_ROLES.get(role);
  if (!permissions) {
    const unrelated = role.startsWith('roles/') && !role.startsWith(`roles/${permission.split('.')[0]}.`);
    return !unrelated && `Drydock does not know the role ${role}, so it grants nothing.`;
  }
  if (!permissions.includes(permission)) return false;
  if (custom?.deleted || custom?.stage === 'DISABLED') {
    return `The role ${role} is ${custom.deleted ? 'deleted' : 'disabled'}.`;
  }
  if (!condition) return true;
  const outcome = evaluateCondition(condition.expression, resource, clock.now());
  const subject = `The condition "${condition.title ?? condition.expression}" on ${role}`;
  if (outcome === undefined) return `${subject} grants nothing, because Drydock cannot judge it. ${KNOWN}`;
  return outcome || `${subject} does not hold.`;
}

/** Like `judge`, but records nothing: for `testIamPermissions`, and for what only shapes a reply. */
export function weigh(context: Judging, principal: Principal, question: Question): Refusal | undefined {
  const { store } = context;
  const { permission, on } = question;
  if (principal.kind === 'owner') return undefined;
  if (principal.kind === 'account' && !scopesAllow(principal.scopes, permission)) return { cause: 'scope', notes: [] };
  const names = membersFor(principal).filter((name) => !question.nonPublic || !EVERYONE.includes(name));
  const holders = on.kind === 'project' ? [on] : [on, projectHolder(on.project)];
  const notes: string[] = [];
  for (const binding of holders.flatMap((holder) => bindingsOf(store, holder))) {
    const outcome =
      binding.members?.some((member) => covers(store, member, names)) && grants(context, binding, question);
    if (outcome === true) return undefined;
    if (outcome) notes.push(outcome);
  }
  return { cause: 'permission', notes };
}

/** Returns nothing if the caller may. Otherwise it records the denial, and the API words the refusal. */
export function judge(context: Judging, principal: Principal, question: Question): Refusal | undefined {
  const refusal = weigh(context, principal, question);
  if (!refusal || principal.kind === 'owner') return undefined;
  const { permission } = question;
  recordDenial(context.store, {
    ...question,
    caller: principal,
    ...refusal,
    member: membersFor(principal)[0],
    holder: principal.kind === 'anonymous' ? undefined : principal.holder,
    role: narrowestRole(permission),
    time: timestamp(context.clock),
  });
  return refusal;
}
