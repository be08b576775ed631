import { plural } from '../../../core/gke/wording.ts';
import type { ServiceView } from '../../../core/protocol/live.ts';
import { NO_ENDPOINTS } from '../../../core/protocol/simulated.ts';
import type { Standing } from './Explained.tsx';

/** Whether traffic to a Service gets anywhere. `warning` is its latest warning event. */
export function serviceStanding(service: ServiceView, warning?: string): Standing {
  const { type, externalIp, selector, endpoints, ports } = service;
  if (type === 'ExternalName') return { tone: 'idle', label: 'DNS alias' };
  if (endpoints.ready === 0) {
    if (endpoints.total > 0) {
      const cause = endpoints.total === 1 ? 'Its pod is not ready.' : `None of its ${endpoints.total} pods is ready.`;
      return { tone: 'bad', label: 'No ready endpoints', cause };
    }
    if (warning === NO_ENDPOINTS) return { tone: 'warn', label: 'Only simulated pods', cause: warning };
    const cause = selector
      ? `No running pod matches ${selector}.`
      : 'It has no selector, and no EndpointSlice names it.';
    return { tone: 'bad', label: 'No endpoints', cause };
  }
  const dead = ports.find((port) => port.endpoints === 0);
  if (dead) {
    const cause = `No ready pod has the port ${dead.targetPort}.`;
    return { tone: 'bad', label: `No endpoints for port ${dead.port}`, cause };
  }
  if (type === 'LoadBalancer' && !externalIp) {
    return { tone: warning ? 'bad' : 'busy', label: 'Waiting for an address', cause: warning };
  }
  return endpoints.ready < endpoints.total
    ? { tone: 'warn', label: `${endpoints.ready} of ${endpoints.total} endpoints ready` }
    : { tone: 'ok', label: plural(endpoints.ready, 'endpoint') };
}
