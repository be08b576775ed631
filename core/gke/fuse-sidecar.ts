// What GKE adds to a pod that asks for Cloud Storage FUSE. Admission and the prices of manifests both read this.
import type { V1Container, V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import { parseQuantity } from './quantity.ts';

export const FUSE_DRIVER = 'gcsfuse.csi.storage.gke.io';
const FUSE_SIDECAR = 'gke-gcsfuse-sidecar';
export const FUSE_ANNOTATION = 'gke-gcsfuse/volumes';

const DEFAULT_REQUESTS = { cpu: '250m', memory: '256Mi', 'ephemeral-storage': '5Gi' };
const FOLDERS = ['tmp', 'buffer', 'cache'];
const NOBODY = 65_534;

type Annotations = Record<string, string | undefined>;

/** Why GKE refuses a pod with these annotations, if it does. */
export function fuseRefusal(annotations: Annotations = {}): string | undefined {
  const asked = annotations[FUSE_ANNOTATION];
  if (asked !== undefined && !/^(true|false)$/i.test(asked))
    return `the acceptable values for "${FUSE_ANNOTATION}" are 'True', 'true', 'false' or 'False'`;
  const sizes = Object.keys(DEFAULT_REQUESTS).flatMap((name) => [
    `gke-gcsfuse/${name}-request`,
    `gke-gcsfuse/${name}-limit`,
  ]);
  const wrong = sizes.find((key) => annotations[key] !== undefined && parseQuantity(annotations[key]) === undefined);
  if (!wrong || asked?.toLowerCase() !== 'true') return undefined;
  return `failed to parse sidecar container resource allocation from pod annotations: ${wrong} is not a quantity`;
}

/** One of a pair sets both, and zero unsets. */
function resourcesOf(annotations: Annotations): V1ResourceRequirements {
  const isSet = (value: string | undefined): value is string => Boolean(parseQuantity(value));
  const [requests, limits]: [Record<string, string>, Record<string, string>] = [{}, {}];
  for (const [name, usual] of Object.entries(DEFAULT_REQUESTS)) {
    const asked = annotations[`gke-gcsfuse/${name}-request`];
    const limit = annotations[`gke-gcsfuse/${name}-limit`] ?? asked;
    const request = asked ?? (isSet(limit) ? limit : usual);
    if (isSet(request)) requests[name] = request;
    if (isSet(limit)) limits[name] = limit;
  }
  return { requests, ...(Object.keys(limits).length > 0 && { limits }) };
}

export function hasFuseSidecar({ initContainers = [], containers }: V1PodSpec): boolean {
  return [...initContainers, ...containers].some(({ name }) => name === FUSE_SIDECAR);
}

/** The spec with the sidecar and its volumes, or the same spec if the annotations do not ask for them. */
export function withFuseSidecar(spec: V1PodSpec, annotations: Annotations = {}, image?: string): V1PodSpec {
  if (annotations[FUSE_ANNOTATION]?.toLowerCase() !== 'true') return spec;
  const sidecar: V1Container = {
    name: FUSE_SIDECAR,
    image,
    restartPolicy: 'Always',
    resources: resourcesOf(annotations),
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
      runAsNonRoot: true,
      runAsUser: NOBODY,
      runAsGroup: NOBODY,
    },
    volumeMounts: FOLDERS.map((folder) => ({ name: `gke-gcsfuse-${folder}`, mountPath: `/gcsfuse-${folder}` })),
  };
  // A container of that name only says which image to use.
  const others = (containers: V1Container[] = []): V1Container[] =>
    containers.filter(({ name }) => name !== FUSE_SIDECAR);
  const before = others(spec.initContainers);
  const { volumes = [] } = spec;
  const missing = (sidecar.volumeMounts ?? []).filter((mount) => !volumes.some(({ name }) => name === mount.name));
  return {
    ...spec,
    containers: others(spec.containers),
    initContainers: before.toSpliced(before.findIndex(({ name }) => name === 'istio-proxy') + 1, 0, sidecar),
    volumes: [...missing.map(({ name }) => ({ name, emptyDir: {} })), ...volumes],
  };
}
