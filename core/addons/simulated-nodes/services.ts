import type { V1Pod } from '@kubernetes/client-node';
import type { AddonContext } from '../../clusters/addons/addon.ts';
import { selectsPod } from '../../gke/selectors.ts';
import { EventRecorder } from '../../kube/events.ts';
import { PODS, SERVICES } from '../../kube/resources.ts';
import { isSimulated, NO_ENDPOINTS } from '../../protocol/simulated.ts';

const NOTICE = { type: 'Warning', reason: 'SimulatedPods', message: NO_ENDPOINTS } as const;

/** Says why a Service has fewer endpoints than ready pods. */
export function explainServices(context: AddonContext): void {
  const events = new EventRecorder(context, 'drydock');
  context.watch([SERVICES, PODS], () => {
    const simulated = context.objects(PODS).filter((pod) => isSimulated(pod) && pod.status?.phase === 'Running');
    // A controller's pods are alike, so one stands for them all.
    const ownerOf = ({ metadata }: V1Pod): string | undefined => (metadata?.ownerReferences?.[0] ?? metadata)?.uid;
    const samples = [...new Map(simulated.map((pod) => [ownerOf(pod), pod])).values()];
    const byNamespace = Map.groupBy(samples, ({ metadata }) => metadata?.namespace);
    for (const service of context.objects(SERVICES)) {
      if (byNamespace.get(service.metadata?.namespace)?.some((pod) => selectsPod(service, pod)))
        events.record('Service', service, NOTICE);
    }
  });
}
