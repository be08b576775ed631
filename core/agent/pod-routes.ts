import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { internalIpOf } from '../gke/objects.ts';
import { NODES } from '../kube/resources.ts';
import { reconcileEach } from '../timing/each.ts';
import type { AgentContext } from './addon.ts';

/** Nodes do not hide their pods' addresses from the agent, so it needs a way back to each. */
export function keepPodRoutes(context: AgentContext<unknown>): void {
  const route = (...args: string[]): Promise<unknown> => promisify(execFile)('ip', ['route', ...args]);
  const routed = new Map<string, string>();
  context.watch([NODES], async () => {
    const wanted = new Map(
      context.objects(NODES).flatMap((node): [string, string][] => {
        const [range, via] = [node.spec?.podCIDR, internalIpOf(node)];
        return range && via ? [[range, via]] : [];
      }),
    );
    await reconcileEach([...new Set([...routed.keys(), ...wanted.keys()])], async (range) => {
      const via = wanted.get(range);
      if (via === routed.get(range)) return;
      // A range that is gone may come back as part of a wider one, which its old route would shadow.
      await (via ? route('replace', range, 'via', via) : route('del', range));
      if (via) routed.set(range, via);
      else routed.delete(range);
    });
  });
}
