import type { CoreV1Event, V1Pod } from '@kubernetes/client-node';
import type { AddonContext } from '../../clusters/addons/addon.ts';
import { ignoreStatus } from '../../kube/api.ts';
import { EventRecorder } from '../../kube/events.ts';
import { podPath } from '../../kube/objects.ts';
import { EVENTS, type Resource } from '../../kube/resources.ts';

const FAILURES: Resource<CoreV1Event> = { path: `${EVENTS.path}?fieldSelector=reason%3DFailed` };
/** The kubelet's last word on a container that did not get its image. */
const NO_IMAGE = /^Error: (ErrImagePull|ErrImageNeverPull)$/;

/** The image of the container that an event is about, as in `spec.containers{web}`. */
function imageOf({ spec }: V1Pod, { involvedObject }: CoreV1Event): string | undefined {
  const name = /\{(.+)}$/.exec(involvedObject.fieldPath ?? '')?.[1];
  const all = [spec?.initContainers, spec?.containers, spec?.ephemeralContainers].flatMap((list) => list ?? []);
  return all.find((container) => container.name === name)?.image;
}

function lacksImage({ status = {} }: V1Pod): boolean {
  const all = [status.initContainerStatuses, status.containerStatuses, status.ephemeralContainerStatuses];
  return status.phase === 'Pending' || all.some((list) => list?.some(({ state }) => state?.waiting));
}

export function attendToPulls(context: AddonContext): void {
  const { clusterId, kube, registry } = context;
  const events = new EventRecorder(context, 'drydock');
  const attend = async (event: CoreV1Event): Promise<void> => {
    const { namespace, name, uid } = event.involvedObject;
    const pod = await kube.get<V1Pod>(podPath({ metadata: { namespace, name } })).catch(ignoreStatus(404));
    if (!pod || pod.metadata?.uid !== uid || !lacksImage(pod)) return;
    const [node, image] = [pod.spec?.nodeName, imageOf(pod, event)];
    if (!node || !image) return;
    const message = await registry.explainRefusal(clusterId, node, image);
    if (message) events.record('Pod', pod, { type: 'Warning', reason: 'ImagePullAdvice', message });
    else await registry.offer(clusterId, node, image);
  };

  // The kubelet tries again, and each try is a new version of the event.
  const attended = new WeakSet<CoreV1Event>();
  context.watch([FAILURES], async () => {
    const fresh = context
      .objects(FAILURES)
      .filter((event) => NO_IMAGE.test(event.message ?? '') && !attended.has(event));
    for (const event of fresh) {
      attended.add(event);
      await attend(event);
    }
  });
}
