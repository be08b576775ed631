import { SETTINGS, type Resource, type Setting } from './table.ts';

export type { Setting } from './table.ts';

export function fieldsOf(resource: Resource): string[] {
  return Object.keys(SETTINGS[resource]).filter((path) => !path.includes('.'));
}

/** What the server sets, and ignores in a request. */
export function outputFields(resource: Resource): string[] {
  return fieldsOf(resource).filter((field) => SETTINGS[resource][field]?.effect === 'output');
}

const HOLDERS: Record<string, Resource> = {
  'Cluster.cluster': 'Cluster',
  'Cluster.nodePool': 'NodePool',
  'Cluster.nodePools': 'NodePool',
  'Cluster.nodeConfig': 'NodeConfig',
  'NodePool.config': 'NodeConfig',
};

function lookUp(resource: Resource, fields: string[]): Setting {
  const inner = HOLDERS[`${resource}.${fields[0]}`];
  if (inner && fields.length > 1) return lookUp(inner, fields.slice(1));
  const rows = SETTINGS[resource];
  const paths = fields.map((_field, index) => fields.slice(0, fields.length - index).join('.'));
  const nearest = paths.find((path) => Object.hasOwn(rows, path));
  return rows[nearest ?? ''] ?? { effect: 'stored' };
}

/**
 * Takes a problem's field (`cluster.node_pools[0].config.spot`, `node_pool.version`) or the same in camel case.
 * A field newer than the table is stored only.
 */
export function settingAt(path: string): Setting {
  const camelCase = path.replace(/\[[^\]]*\]/g, '').replace(/_(.)/g, (_match, next: string) => next.toUpperCase());
  return lookUp('Cluster', camelCase.split('.'));
}
