// Node templates and node groups, which a pool's `soleTenantConfig` names. They reserve nothing.
import * as z from 'zod';
import { lastSegment, regionOf } from '../../../gke/names.ts';
import { computeLink } from '../../shared/identity.ts';
import { parseBody } from '../../shared/input.ts';
import { inUse, notFound, resourceName, scopePath, type Collection } from '../collection.ts';
import type { ComputeResource } from '../vpc.ts';

const templateSchema = z.looseObject({
  name: resourceName,
  cpuOvercommitType: z.string().default('NONE'),
  serverBinding: z.looseObject({}).default({ type: 'RESTART_NODE_ON_ANY_SERVER' }),
});

const groupSchema = z.looseObject({
  name: resourceName,
  nodeTemplate: z.string(),
  size: z.coerce.number().int().min(0).max(100),
  maintenancePolicy: z.string().default('DEFAULT'),
});

type NodeGroup = ComputeResource & z.infer<typeof groupSchema>;

export const nodeTemplates: Collection = {
  name: 'nodeTemplates',
  kind: 'compute#nodeTemplate',
  scopes: ['regional'],
  immutable: ['nodeType'],
  settle: ({ draft }) => ({ ...parseBody(templateSchema, draft, 'resource'), status: 'READY' }),

  release({ resources }, project, template) {
    const groups = resources.list<NodeGroup>('nodeGroups', `projects/${project}/`);
    const user = groups.find((group) => group.nodeTemplate === template.selfLink);
    if (user) throw inUse('node template', template, user.selfLink);
  },
};

export const nodeGroups: Collection<NodeGroup> = {
  name: 'nodeGroups',
  kind: 'compute#nodeGroup',
  scopes: ['zonal'],
  immutable: [],
  insertParameters: ['initialNodeCount'],

  settle({ store, scope, draft, previous, query }) {
    const group = parseBody(
      groupSchema,
      { ...draft, size: previous?.size ?? query.get('initialNodeCount') },
      'resource',
    );
    const region = scopePath({ project: scope.project, region: regionOf(scope.zone ?? '') });
    const template = `${region}/nodeTemplates/${lastSegment(group.nodeTemplate)}`;
    if (!store.resources.get('nodeTemplates', template)) throw notFound(template);
    return { ...group, nodeTemplate: computeLink(template), status: 'READY' };
  },
};
