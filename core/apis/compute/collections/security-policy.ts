import * as z from 'zod';
import { labelFingerprint } from '../../../gke/digest.ts';
import { invalidField } from '../../shared/errors.ts';
import { fingerprintOf } from '../../shared/identity.ts';
import { parseBody, type Body } from '../../shared/input.ts';
import { resourceName, setter, type Collection } from '../collection.ts';

const LAST_PRIORITY = 2_147_483_647;
const MOST_RANGES = 10;

const DEFAULT_RULE = {
  priority: LAST_PRIORITY,
  action: 'allow',
  description: 'default rule',
  match: { versionedExpr: 'SRC_IPS_V1', config: { srcIpRanges: ['*'] } },
};

const range = z.union([z.literal('*'), z.cidrv4(), z.cidrv6(), z.ipv4(), z.ipv6()], 'Must be a CIDR address range.');
const ranges = z.array(range).max(MOST_RANGES, `Only a maximum of ${MOST_RANGES} IP ranges allowed per rule.`);

const rule = z.looseObject({
  kind: z.string().default('compute#securityPolicyRule'),
  priority: z.int().min(0).max(LAST_PRIORITY).default(0),
  action: z.string().regex(/^(allow|deny(\(\d{3}\))?|rate_based_ban|redirect|throttle|goto_next)$/, 'Unknown action.'),
  description: z.string().default(''),
  preview: z.boolean().default(false),
  match: z.looseObject({ config: z.looseObject({ srcIpRanges: ranges.optional() }).optional() }).optional(),
});

const schema = z.looseObject({
  name: resourceName,
  type: z.string().default('CLOUD_ARMOR'),
  rules: z.array(rule).default([]),
  labels: z.record(z.string(), z.string()).optional(),
});

function rulesOf(policy: Body): Body[] {
  return policy.rules as Body[];
}

/** The one that the query's `priority` names. */
function namedRule(policy: Body, query: URLSearchParams): Body {
  const priority = query.get('priority') ?? '0';
  const found = rulesOf(policy).find((each) => String(each.priority) === priority);
  if (!found) throw invalidField('priority', priority, 'The policy has no rule with this priority.');
  return found;
}

/** Each field of the request takes the place of the rule's. One that only the mask names is cleared. */
function patched(current: Body, request: Body, query: URLSearchParams): Body {
  const masked = (query.get('updateMask') ?? '').replaceAll('_', '').toLowerCase().split(',');
  const kept = Object.entries(current).filter(([field]) => !masked.includes(field.toLowerCase()));
  return { ...Object.fromEntries(kept), ...request };
}

/** Cloud Armor's policies. They are only stored: the proxy lets every request through. */
export const securityPolicies: Collection = {
  name: 'securityPolicies',
  kind: 'compute#securityPolicy',
  scopes: ['global', 'regional'],
  immutable: ['type'],
  patchParameters: ['updateMask'],
  reads: { getRule: { parameters: ['priority'], read: namedRule } },
  verbs: {
    setLabels: setter('labels', 'labelFingerprint'),
    // Terraform names the rule's priority in the query too.
    addRule: { parameters: ['priority'], edit: (policy, added) => ({ ...policy, rules: [...rulesOf(policy), added] }) },
    patchRule: {
      parameters: ['priority', 'updateMask'],
      edit(policy, request, query) {
        const old = namedRule(policy, query);
        return {
          ...policy,
          rules: rulesOf(policy).map((each) => (each === old ? patched(old, request, query) : each)),
        };
      },
    },
    removeRule: {
      parameters: ['priority'],
      edit(policy, _request, query) {
        const old = namedRule(policy, query);
        if (old.priority === LAST_PRIORITY)
          throw invalidField('priority', String(LAST_PRIORITY), 'The default rule cannot be removed.');
        return { ...policy, rules: rulesOf(policy).filter((each) => each !== old) };
      },
    },
  },

  settle({ draft }) {
    const policy = parseBody(schema, { ...draft, fingerprint: null }, 'resource');
    const priorities = policy.rules.map(({ priority }) => priority);
    const repeated = priorities.findIndex((priority, index) => priorities.indexOf(priority) < index);
    if (repeated >= 0)
      throw invalidField('resource.priority', priorities[repeated], 'Cannot have rules with the same priorities.');
    if (!priorities.includes(LAST_PRIORITY)) policy.rules.push(rule.parse(DEFAULT_RULE));
    policy.rules.sort((a, b) => a.priority - b.priority);
    return { ...policy, fingerprint: fingerprintOf(policy), labelFingerprint: btoa(labelFingerprint(policy.labels)) };
  },
};
