// The project as Compute Engine sees it, with Shared VPC. A cluster may use another project's subnet without being attached.
import * as z from 'zod';
import { numericId } from '../../gke/digest.ts';
import { GkeError } from '../../gke/errors.ts';
import { PROJECT_ID } from '../../gke/names.ts';
import type { Store } from '../../store/store.ts';
import { computeLink, PROJECT_EPOCH } from '../shared/identity.ts';
import { parseBody } from '../shared/input.ts';
import { defaultServiceAccount, projectOfNumber } from '../shared/projects.ts';
import { route, type Route, type RouteCall } from '../shared/router.ts';
import { PROJECT } from './collection.ts';
import { computePage, LIST_PARAMETERS } from './lists.ts';
import { changeRoute, recordOperation } from './operations.ts';

const HOSTS = 'xpnHosts';
const SERVICE_PROJECTS = 'xpnResources';

interface Attachment {
  host: string;
  project: string;
}

const attachmentSchema = z.object({ xpnResource: z.object({ id: z.string().regex(PROJECT_ID) }) });

const pathOf = (project: string): string => `projects/${project}`;
const isHost = (store: Store, project: string): boolean => store.resources.get(HOSTS, pathOf(project)) !== undefined;
const hostOf = (store: Store, project: string): string | undefined =>
  store.resources.get<Attachment>(SERVICE_PROJECTS, pathOf(project))?.host;

function attachedTo(store: Store, host: string): string[] {
  const all = store.resources.list<Attachment>(SERVICE_PROJECTS, '');
  return all.filter((attachment) => attachment.host === host).map(({ project }) => project);
}

function describe(store: Store, project: string): { id: string; selfLink: string } & Record<string, unknown> {
  return {
    kind: 'compute#project',
    id: numericId(pathOf(project), 19),
    name: project,
    selfLink: computeLink(pathOf(project)),
    creationTimestamp: PROJECT_EPOCH,
    defaultServiceAccount: defaultServiceAccount(store, project),
    xpnProjectStatus: isHost(store, project) ? 'HOST' : 'UNSPECIFIED_XPN_PROJECT_STATUS',
  };
}

function serviceProject({ store, body }: RouteCall): string {
  const { id } = parseBody(attachmentSchema, body, 'resource').xpnResource;
  return projectOfNumber(store, id) ?? id;
}

function refuse(problem: string): never {
  throw new GkeError('badRequest', problem);
}

const CHANGES: Record<string, (host: string, call: RouteCall) => void> = {
  enableXpnHost(host, { store }) {
    if (hostOf(store, host)) refuse(`Project '${host}' is a service project, so it cannot be a shared VPC host.`);
    store.resources.put(HOSTS, pathOf(host), {});
  },
  disableXpnHost(host, { store }) {
    const [attached] = attachedTo(store, host);
    if (attached) refuse(`Project '${host}' still has the service project '${attached}'.`);
    store.resources.delete(HOSTS, pathOf(host));
  },
  enableXpnResource(host, call) {
    const { store } = call;
    const project = serviceProject(call);
    if (!isHost(store, host)) refuse(`Project '${host}' is not a shared VPC host project.`);
    if (isHost(store, project) || (hostOf(store, project) ?? host) !== host) {
      refuse(`Project '${project}' is a host project, or is attached to another.`);
    }
    store.resources.put(SERVICE_PROJECTS, pathOf(project), { host, project });
  },
  disableXpnResource(host, call) {
    const project = serviceProject(call);
    if (hostOf(call.store, project) !== host) refuse(`Project '${project}' is not attached to '${host}'.`);
    call.store.resources.delete(SERVICE_PROJECTS, pathOf(project));
  },
};

export const PROJECT_ROUTES: Route[] = [
  route('GET', PROJECT, ({ project }, { store }) => describe(store, project)),
  route('GET', `${PROJECT}/getXpnHost`, ({ project }, { store }) => {
    const host = hostOf(store, project);
    return host ? describe(store, host) : {};
  }),
  route(
    'GET',
    `${PROJECT}/getXpnResources`,
    ({ project }, { store, query }) => {
      const all = attachedTo(store, project).map((id) => ({ id, type: 'PROJECT', selfLink: id }));
      const { items, nextPageToken } = computePage(all, query);
      const resources = items.map(({ id, type }) => ({ id, type }));
      return { kind: 'compute#projectsGetXpnResources', resources, nextPageToken };
    },
    LIST_PARAMETERS,
  ),
  ...Object.entries(CHANGES).map(([verb, change]) =>
    changeRoute('POST', `${PROJECT}/${verb}` as typeof PROJECT, ({ project }, call) => {
      change(project, call);
      return recordOperation(call, { project }, verb, describe(call.store, project));
    }),
  ),
];
