import { useEffect, useState } from 'react';
import { ApiError } from '../../core/protocol/client.ts';
import type { AppEvent } from '../../core/protocol/routes.ts';
import { notifyNotice } from '../lib/notify.ts';
import { applyEvents } from './cache-updates.ts';
import { api } from './client.ts';

export type Connection = 'connecting' | 'connected' | 'lost' | 'unauthorized';

const BATCH_MS = 80;

/** Keeps the window's one event stream open. */
export function useEventStream(): Connection {
  const [connection, setConnection] = useState<Connection>('connecting');
  useEffect(() => {
    const following = new AbortController();
    const batch: AppEvent[] = [];
    function onEvent(event: AppEvent): void {
      if (event.type === 'connected') setConnection('connected');
      if (event.type === 'operation' && event.operation.status === 'DONE') {
        notifyNotice(event.operation.notice, event.operation.cluster.name);
      }
      if (batch.push(event) === 1) setTimeout(() => applyEvents(batch.splice(0)), BATCH_MS);
    }
    function onLost(cause: unknown): void {
      const refused = cause instanceof ApiError && cause.status === 401;
      if (refused) following.abort();
      setConnection(refused ? 'unauthorized' : 'lost');
    }
    void api.follow(onEvent, following.signal, onLost);
    return () => following.abort();
  }, []);
  return connection;
}
