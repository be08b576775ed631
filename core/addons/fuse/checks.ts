// What GKE's driver makes sure of before it mounts, in its order and its words.
import { Code, ConnectError } from '@connectrpc/connect';
import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { NodeContext } from '../../agent/addon.ts';
import { callGoogle, exchangeToken, GoogleRefusal, type PluginConfig } from '../../csi/google.ts';
import type { Volume } from '../../csi/server.ts';
import { hasFuseSidecar } from '../../gke/fuse-sidecar.ts';
import { podPath } from '../../kube/objects.ts';
import { isOn } from './options.ts';

const EVERY_BUCKET = '_';
const NO_IDENTITY =
  'Workload Identity Federation is not enabled on node. Please make sure this is enabled on both cluster and node pool level ' +
  '(https://cloud.google.com/kubernetes-engine/docs/how-to/workload-identity)';
const NO_TOKEN =
  'failed to prepare storage service: storage service manager failed to setup service: timed out waiting for the condition';

export function bucketOf({ handle, attributes }: Volume): string {
  // What follows a colon only keeps two volumes of one bucket apart.
  const bucket = handle?.replace(/:.*/, '') ?? attributes.bucketName;
  if (bucket) return bucket;
  throw new ConnectError('VolumeContext "bucketName" must be provided for ephemeral storage', Code.InvalidArgument);
}

async function checkAccess(config: PluginConfig, { accountToken }: Volume, bucket: string): Promise<void> {
  const { access_token: token } = await exchangeToken(config, accountToken).catch((error: unknown) => {
    throw error instanceof GoogleRefusal && error.status < 500
      ? new ConnectError(NO_TOKEN, Code.Unauthenticated)
      : error;
  });
  await callGoogle(config, token, `/storage/v1/b/${encodeURIComponent(bucket)}/o?maxResults=1`).catch(
    (error: unknown) => {
      if (!(error instanceof GoogleRefusal)) throw error;
      const lead = `failed to get GCS bucket "${bucket}": `;
      if (error.status === 404) throw new ConnectError(`${lead}storage: bucket doesn't exist`, Code.NotFound);
      const text = `${lead}googleapi: Error ${error.status}: ${error.message}`;
      throw error.status === 403
        ? new ConnectError(`${text}, forbidden`, Code.PermissionDenied)
        : new ConnectError(text, Code.Internal);
    },
  );
}

export async function checkMount(context: NodeContext<PluginConfig>, volume: Volume, bucket: string): Promise<void> {
  const [{ spec }, { metadata }] = await Promise.all([
    context.get<V1Pod>(podPath({ metadata: volume.pod })),
    context.get<V1Node>(`/api/v1/nodes/${context.node}`),
  ]);
  if (metadata?.labels?.['iam.gke.io/gke-metadata-server-enabled'] !== 'true')
    throw new ConnectError(NO_IDENTITY, Code.FailedPrecondition);
  const skip = isOn(volume.attributes.skipCSIBucketAccessCheck ?? 'false', 'skipCSIBucketAccessCheck');
  if (bucket !== EVERY_BUCKET && !skip) await checkAccess(context.config, volume, bucket);
  if (!spec || !hasFuseSidecar(spec))
    throw new ConnectError('failed to find the sidecar container in Pod spec', Code.FailedPrecondition);
}
