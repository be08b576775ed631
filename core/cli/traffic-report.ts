import type { BackendView, BalancerView } from '../traffic/view.ts';
import { table } from './print.ts';

function ruleRows({ frontends, backends }: BalancerView): string[][] {
  const services = new Map(backends.map(({ id, service, port }) => [id, `${service}:${port}`]));
  return frontends.flatMap(({ ports, rules }) =>
    rules.map(({ host = '', path = '*', details, url, targets, reply }) => {
      const leads = targets.map(({ backend, share }) => `${services.get(backend)}${share < 100 ? ` (${share}%)` : ''}`);
      const outcome = [...leads, ...(reply ? [reply] : [])].join(', ');
      return [ports.map(({ port }) => port).join(','), host + path, outcome, url ?? '-', details.join('; ')];
    }),
  );
}

function podRows({ namespace, service, port, check = '-', pods }: BackendView): string[][] {
  const backend = [`${namespace}/${service}:${port}`, check];
  if (pods.length === 0) return [[...backend, '-', 'no pods']];
  return pods.map(({ name, health, reason }) => [...backend, name, reason ? `${health}: ${reason}` : health]);
}

/** What the window's Traffic tab draws, as text. */
export function describeBalancer(balancer: BalancerView): string {
  const { kind, namespace, name, className, status, address, frontends, backends, errors, advice } = balancer;
  const lines = [
    ...frontends.flatMap(({ ports }) =>
      ports.map(({ port, protocol, localUrl }) => `${protocol} ${address ?? ''}:${port}  ${localUrl ?? ''}`.trimEnd()),
    ),
    ...(frontends.length > 0 ? [table(['PORT', 'RULE', 'GOES TO', 'OPEN', 'DETAILS'], ruleRows(balancer))] : []),
    ...(backends.length > 0 ? [table(['SERVICE', 'HEALTH CHECK', 'POD', 'HEALTH'], backends.flatMap(podRows))] : []),
    ...errors.map((error) => `Error: ${error}`),
    ...advice.map(({ cause, fix, harmless }) => `${harmless ? 'Note' : 'Warning'}: ${cause}\n  Fix: ${fix}`),
  ];
  const title = `${kind} ${namespace}/${name}${className ? ` (${className})` : ''}`;
  return [`${title}: ${status}`, ...lines].join('\n').replaceAll('\n', '\n  ');
}
