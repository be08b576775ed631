// What a caller may set on a repository.
import * as z from 'zod';
import { without } from '../../gke/json.ts';
import { RESOURCE_KEY, RESOURCE_VALUE } from '../../gke/rules/labels.ts';
import { parseBody, type Body } from '../shared/input.ts';

const FORMATS = ['DOCKER', 'MAVEN', 'NPM', 'APT', 'YUM', 'GOOGET', 'PYTHON', 'KFP', 'GO', 'GENERIC', 'RUBY'] as const;
const OUTPUT_ONLY = ['name', 'createTime', 'updateTime', 'sizeBytes', 'registryUri', 'satisfiesPzs', 'satisfiesPzi'];
const LABEL = 'Must be lowercase letters, digits, "_" and "-", and at most 63 long.';

export const CHANGEABLE = [
  ...'description labels dockerConfig mavenConfig cleanupPolicies cleanupPolicyDryRun'.split(' '),
  ...'virtualRepositoryConfig remoteRepositoryConfig vulnerabilityScanningConfig disallowUnspecifiedMode'.split(' '),
];

const schema = z.looseObject({
  format: z.enum(FORMATS),
  mode: z.enum(['STANDARD_REPOSITORY', 'VIRTUAL_REPOSITORY', 'REMOTE_REPOSITORY']).default('STANDARD_REPOSITORY'),
  description: z.string().optional(),
  labels: z.record(z.string().regex(RESOURCE_KEY), z.string().regex(RESOURCE_VALUE, LABEL), LABEL).optional(),
  dockerConfig: z.object({ immutableTags: z.boolean().optional() }).optional(),
  cleanupPolicies: z.record(z.string(), z.looseObject({ action: z.enum(['DELETE', 'KEEP']).optional() })).optional(),
  cleanupPolicyDryRun: z.boolean().optional(),
});

export type Settings = z.output<typeof schema>;

export function parseSettings(body: Body): Settings {
  const blanks = body.mode === 'MODE_UNSPECIFIED' ? ['mode'] : [];
  return parseBody(schema, without(body, [...OUTPUT_ONLY, ...blanks]), 'repository');
}
