import type { ApiContext, ApiHandler } from '../api.ts';
import { invalidField } from '../shared/errors.ts';
import { listReply, PAGE_PARAMETERS } from '../shared/pages.ts';
import { route, router } from '../shared/router.ts';
import { getService, listServices, setServices } from './services.ts';

const SERVICES = '/v1/projects/{project}/services';

/** The name is the one that Service Usage gives to work that needed no waiting. */
function doneOperation(type: string, response: object): object {
  return {
    name: 'operations/noop.DONE_OPERATION',
    done: true,
    response: { '@type': `type.googleapis.com/google.api.serviceusage.v1.${type}`, ...response },
  };
}

const ROUTES = [
  route(
    'GET',
    SERVICES,
    ({ project }, { store, query }) => {
      const filter = query.get('filter') ?? '';
      const state = /^state:(ENABLED|DISABLED)$/.exec(filter)?.[1];
      if (filter && !state) throw invalidField('filter', filter, 'The filters are state:ENABLED and state:DISABLED.');
      const services = listServices(store, project).filter((service) => !state || service.state === state);
      return listReply('services', services, ({ name }) => name, query);
    },
    ['filter', ...PAGE_PARAMETERS],
  ),
  route('GET', `${SERVICES}/{id}`, ({ project, id }, { store }) => getService(store, project, id)),
  route('POST', `${SERVICES}:batchEnable`, ({ project }, { store, body }) =>
    doneOperation('BatchEnableServicesResponse', { services: setServices(store, project, body, 'ENABLED') }),
  ),
  route('POST', `${SERVICES}/{id}:enable`, ({ project, id }, { store }) =>
    doneOperation('EnableServiceResponse', {
      service: setServices(store, project, { serviceIds: [id] }, 'ENABLED')[0],
    }),
  ),
  route('POST', `${SERVICES}/{id}:disable`, ({ project, id }, { store }) =>
    doneOperation('DisableServiceResponse', {
      service: setServices(store, project, { serviceIds: [id] }, 'DISABLED')[0],
    }),
  ),
];

export function open(context: ApiContext): ApiHandler {
  return router(context, ROUTES);
}
