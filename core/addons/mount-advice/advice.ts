import type { CoreV1Event } from '@kubernetes/client-node';
import type { AddonContext } from '../../clusters/addons/addon.ts';
import { FUSE_ANNOTATION } from '../../gke/fuse-sidecar.ts';
import type { Cluster } from '../../gke/model.ts';
import { EventRecorder } from '../../kube/events.ts';
import { EVENTS, type Resource } from '../../kube/resources.ts';

const FAILED_MOUNTS: Resource<CoreV1Event> = { path: `${EVENTS.path}?fieldSelector=reason%3DFailedMount` };
const SEE_DENIALS = 'The Cloud screen lists the denied call, with the gcloud and Terraform lines that grant it.';

/** A driver that is on is not registered either until its plugin has started, which needs no advice. */
function adviceFor(message: string, { name, addonsConfig, secretManagerConfig }: Cluster): string | undefined {
  const update = `gcloud container clusters update ${name}`;
  const rows: [RegExp, string | false][] = [
    [
      /driver name gcsfuse\.csi\.storage\.gke\.io not found/,
      !addonsConfig?.gcsFuseCsiDriverConfig?.enabled &&
        `The Cloud Storage FUSE add-on is off. Run "${update} --update-addons GcsFuseCsiDriver=ENABLED".`,
    ],
    [
      /driver name secrets-store-gke\.csi\.k8s\.io not found/,
      !secretManagerConfig?.enabled && `The Secret Manager add-on is off. Run "${update} --enable-secret-manager".`,
    ],
    [
      /failed to find the sidecar container/,
      `The pod has no gcsfuse sidecar. Add the annotation ${FUSE_ANNOTATION}: "true" to the pod, or to its template.`,
    ],
    [
      /Workload Identity Federation is not enabled on node/,
      'The pod\'s pool does not use GKE\'s metadata server. Run "gcloud container node-pools update POOL --workload-metadata=GKE_METADATA".',
    ],
    [
      /failed to prepare storage service/,
      "The pod's service account is annotated with a Google service account that does not exist, or that has not granted it " +
        `roles/iam.workloadIdentityUser. ${SEE_DENIALS}`,
    ],
    [
      /failed to get GCS bucket.*Error 403/,
      `The pod may not list the bucket. It needs roles/storage.objectViewer to read, or roles/storage.objectUser to write. ${SEE_DENIALS}`,
    ],
    [
      /storage: bucket doesn't exist/,
      'The bucket was not made in Drydock. Run "gcloud storage buckets create gs://BUCKET" after "drydock env".',
    ],
    [
      /gcsfuse failed with error: .*unknown flag/,
      "One of the volume's mountOptions is not a flag of gcsfuse. Correct it or remove it.",
    ],
    [
      /failed to mount secrets store objects.*PermissionDenied/,
      `The pod may not read the secret. It needs roles/secretmanager.secretAccessor. ${SEE_DENIALS}`,
    ],
    [
      /failed to get secretproviderclass/,
      "The SecretProviderClass must be in the pod's own namespace, under the name that the volume gives.",
    ],
  ];
  return rows.find(([pattern]) => pattern.test(message))?.[1] || undefined;
}

export function adviseOnMounts(context: AddonContext): void {
  const events = new EventRecorder(context, 'drydock');
  // Each event is judged once, by the settings of its time.
  const judged = new WeakSet<CoreV1Event>();
  context.watch([FAILED_MOUNTS], () => {
    for (const event of context.objects(FAILED_MOUNTS).filter((each) => !judged.has(each))) {
      judged.add(event);
      const message = adviceFor(event.message ?? '', context.declared().cluster.cluster);
      if (message)
        events.record('Pod', { metadata: event.involvedObject }, { type: 'Warning', reason: 'MountAdvice', message });
    }
  });
}
