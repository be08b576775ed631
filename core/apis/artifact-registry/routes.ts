import * as z from 'zod';
import { REPOSITORY_LOCATIONS } from '../../gke/catalog/locations.ts';
import type { ApiContext, ApiHandler } from '../api.ts';
import { requireToken, weigh } from '../iam/judge.ts';
import { getPolicy, POLICY_VERSION_PARAMETERS, setPolicy } from '../iam/policies.ts';
import { parseBody } from '../shared/input.ts';
import { listReply, PAGE_PARAMETERS } from '../shared/pages.ts';
import { route, router } from '../shared/router.ts';
import { permit, questionOf } from './access.ts';
import { listDockerImages, listPackages, listVersions } from './images.ts';
import { getOperation } from './operations.ts';
import { findRepository, repositoryName } from './records.ts';
import {
  createRepository,
  deleteRepository,
  listRepositories,
  permitted,
  updateRepository,
  view,
} from './repositories.ts';

const LOCATION = '/v1/projects/{project}/locations/{location}';
const REPOSITORY = `${LOCATION}/repositories/{repository}`;

const testSchema = z.object({ permissions: z.array(z.string()).default([]) });

const ROUTES = [
  route(
    'GET',
    '/v1/projects/{project}/locations',
    ({ project }, { query }) => {
      const all = REPOSITORY_LOCATIONS.map((locationId) => ({
        name: `projects/${project}/locations/${locationId}`,
        locationId,
      }));
      return listReply('locations', all, ({ name }) => name, query);
    },
    PAGE_PARAMETERS,
  ),
  route('GET', `${LOCATION}/operations/{id}`, ({ id, ...place }, call) => {
    permit(call, place, 'repositories.get');
    return getOperation(call, place, id);
  }),
  // gcloud filters and sorts by itself once the parameters for that are refused.
  route('GET', `${LOCATION}/repositories`, listRepositories, PAGE_PARAMETERS),
  route('POST', `${LOCATION}/repositories`, createRepository, ['repositoryId', 'repository_id']),
  route('GET', REPOSITORY, (key, call) => view(permitted(call, key, 'repositories.get'))),
  route('PATCH', REPOSITORY, updateRepository, ['updateMask', 'update_mask']),
  route('DELETE', REPOSITORY, deleteRepository),
  route(
    'GET',
    `${REPOSITORY}/dockerImages`,
    (key, call) => listDockerImages(call, permitted(call, key, 'dockerimages.list')),
    PAGE_PARAMETERS,
  ),
  route(
    'GET',
    `${REPOSITORY}/packages`,
    (key, call) => listPackages(call, permitted(call, key, 'packages.list')),
    PAGE_PARAMETERS,
  ),
  route(
    'GET',
    `${REPOSITORY}/packages/{name}/versions`,
    ({ name, ...key }, call) => listVersions(call, permitted(call, key, 'versions.list'), name.replace(/%2F/gi, '/')),
    ['view', ...PAGE_PARAMETERS],
  ),
  route(
    'GET',
    `${REPOSITORY}:getIamPolicy`,
    (key, call) => getPolicy(call.store, repositoryName(permitted(call, key, 'repositories.getIamPolicy'))),
    POLICY_VERSION_PARAMETERS,
  ),
  route('POST', `${REPOSITORY}:setIamPolicy`, (key, call) =>
    setPolicy(call.store, key.project, repositoryName(permitted(call, key, 'repositories.setIamPolicy')), call.body),
  ),
  route('POST', `${REPOSITORY}:testIamPermissions`, (key, call) => {
    const asked = findRepository(call.store, key) ? parseBody(testSchema, call.body, 'request').permissions : [];
    const permissions = asked.filter((permission) => !weigh(call, call.principal, questionOf(key, permission)));
    return permissions.length > 0 ? { permissions } : {};
  }),
];

/** A package's name holds escaped slashes, which have to stay escaped until its route has it. */
function canonicalPath(path: string): string {
  return path.replace(/^\/v1beta2\//, '/v1/').replace(/(?<=\/packages\/.*)%2F/gi, '%252F');
}

export function open(context: ApiContext): ApiHandler {
  const routes = router(context, ROUTES, canonicalPath);
  return {
    async handle(request, call) {
      requireToken(call.principal);
      return routes.handle(request, call);
    },
  };
}
