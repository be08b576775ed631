import { succeeds } from '../timing/waiting.ts';
import type { Access, KubernetesApi } from './api.ts';
import { apply, Discovery } from './apply.ts';
import { inform } from './informer.ts';
import { Transport, type TransportOptions } from './transport.ts';

export type ConnectOptions = TransportOptions;

/** Opens no connection until the first call, and closes them all when `options.signal` aborts. */
export function connect(access: Access, options: ConnectOptions): KubernetesApi {
  const transport = new Transport(access, options);
  const discovery = new Discovery(transport);
  return {
    isReady(except = []) {
      const query = new URLSearchParams(except.map((check): [string, string] => ['exclude', check]));
      return succeeds(transport.request(`/readyz?${query.toString()}`, { once: true }));
    },
    get: (path) => transport.json(path),
    text: async (path) => (await transport.request(path)).body,
    create: (path, body) => transport.json(path, { method: 'POST', body }),
    replace: (path, body) => transport.json(path, { method: 'PUT', body }),
    patch: (path, body) => transport.json(path, { method: 'PATCH', contentType: 'application/merge-patch+json', body }),
    delete: (path, body) => transport.request(path, { method: 'DELETE', body }).then(() => undefined),
    apply: (object) => apply(transport, discovery, object),
    collectionOf: async (object) => (await discovery.locate(object)).path,
    inform: (path, onChange, signal) => inform(transport, path, onChange, AbortSignal.any([signal, options.signal])),
  };
}
