import { minorOf } from '../../../gke/catalog/versions.ts';
import { AGENT_NAME } from '../../../protocol/agent.ts';
import type { ClusterSpec, ControlPlaneSettings, Credentials, Placement } from '../../runtime.ts';
import { addressOf, API_PORT, publishedPort } from '../addresses.ts';
import { k3sImage } from '../image-names.ts';
import { clusterPrefix, labelsOf } from '../labels.ts';
import { apiServerAccess } from './api-server-files.ts';
import {
  AGENT_DIRS,
  disksVolume,
  K3S_CONFIG,
  K3S_DIR,
  passwordFile,
  planContainer,
  privileged,
  tmpfsAt,
  yamlText,
  type ContainerPlan,
  type Files,
  type EngineContext,
  type VolumePlan,
} from './plan.ts';
import { VERSION_STEP, versionArg } from './version.ts';

export const SERVER_DIR = `${K3S_DIR}/server`;

const HOSTNAME = 'control-plane';
/** Eight times a node's. On GKE it has machines of its own, and here all else waits for it, starting nodes most of all. */
const CPU_SHARES = 8192;
/** The controller manager starts with over a hundred requests, and k3s leaves it at 20 a second. A later flag wins. */
const CONTROLLER_RATES = ['kube-api-qps=200', 'kube-api-burst=400'];

/**
 * k3s sends this whole file after its own certificate, and gives it to nodes and pods to trust. OpenSSL follows the
 * first issuer that it finds and does not go back, so the cross-signed one comes first and its signer must be there.
 */
export function serverCaBundle({ serverCa, outgoing }: Credentials): string {
  return [outgoing?.crossSigned, serverCa.certificate, outgoing?.serverCa].join('');
}

/** The cluster's port, and during a rotation its old one too. */
export function publishedPorts({ endpoint, oldEndpoint }: Placement): number[] {
  return [endpoint, ...(oldEndpoint ? [oldEndpoint] : [])].map((each) => publishedPort({ endpoint: each }));
}

/** As k3s lays them out under its server folder. It makes the other authorities itself. */
export function authorityFiles(folder: string, credentials: Credentials): Files {
  const { serverCa, clientCa, serviceAccountKey } = credentials;
  return {
    [`${folder}/tls/service.key`]: serviceAccountKey,
    [`${folder}/tls/client-ca.key`]: clientCa.key,
    [`${folder}/tls/client-ca.crt`]: clientCa.certificate,
    [`${folder}/tls/server-ca.key`]: serverCa.key,
    // Last, since its presence stands for all of them.
    [`${folder}/tls/server-ca.crt`]: serverCaBundle(credentials),
  };
}

function serverConfig(cluster: ClusterSpec, accessArgs: string[]): object {
  const { credentials, networkPolicy, controlPlane } = cluster;
  const { ranges } = cluster.placement;
  const added = (list: Exclude<keyof ControlPlaneSettings, 'files' | 'admissionPlugins'>): string[] =>
    controlPlane.flatMap((settings) => settings[list] ?? []);
  const unlessEmpty = (args: string[]): string[] | undefined => (args.length > 0 ? args : undefined);
  return {
    token: credentials.joinToken,
    'disable-agent': true,
    // With no agent beside it, the API server reaches webhooks and metrics-server only through the nodes' tunnels.
    // In the mode `cluster` a node refuses any pod outside the cluster's range, and in `pod` any undeclared host port.
    'egress-selector-mode': ranges && cluster.hasOtherPodRanges ? 'pod' : 'cluster',
    'cluster-cidr': ranges?.pods,
    'service-cidr': ranges?.services,
    // GKE has none of these. Load balancers and disks are Drydock's own work.
    disable: ['traefik', 'servicelb', 'local-storage', 'runtimes', ...added('disable')],
    'disable-cloud-controller': true,
    'disable-helm-controller': true,
    'disable-network-policy': !networkPolicy,
    'kube-apiserver-arg': [versionArg(cluster.version), ...accessArgs, ...added('apiServerArgs')],
    'kube-scheduler-arg': unlessEmpty(added('schedulerArgs')),
    'kube-controller-manager-arg': [
      ...CONTROLLER_RATES,
      ...(ranges ? ['allocate-node-cidrs=false'] : []),
      ...added('controllerManagerArgs'),
    ],
  };
}

function serverFiles(cluster: ClusterSpec): Files {
  const access = apiServerAccess(cluster);
  return {
    [K3S_CONFIG]: yamlText(serverConfig(cluster, access.args)),
    ...passwordFile(cluster, HOSTNAME),
    ...access.files,
    ...Object.fromEntries(cluster.controlPlane.flatMap(({ files = {} }) => Object.entries(files))),
  };
}

export function dataVolume(installationId: string, cluster: ClusterSpec): VolumePlan {
  const labels = labelsOf(installationId, { cluster: cluster.id });
  return { name: `${clusterPrefix(cluster)}-control-plane-data`, path: K3S_DIR, labels };
}

export function planControlPlane(cluster: ClusterSpec, engine: EngineContext): ContainerPlan {
  const { installationId, settings, traits } = engine;
  const { placement } = cluster;
  const name = `${clusterPrefix(cluster)}-control-plane`;
  const files = serverFiles(cluster);
  const endpoints = [placement.endpoint, placement.oldEndpoint].filter(Boolean).join();
  const bindings = publishedPorts(placement).map((each) => ({ HostIp: '127.0.0.1', HostPort: String(each) }));
  const port = `${API_PORT}/tcp`;
  return planContainer(installationId, cluster, {
    name,
    image: k3sImage(minorOf(cluster.version), settings.k3sImages),
    scope: { role: 'control-plane' },
    address: addressOf(placement, 'controlPlane'),
    // k3s reads each of the files once, as it starts.
    restartFor: [cluster.version, endpoints, files],
    volumes: [dataVolume(installationId, cluster), disksVolume(installationId, cluster)],
    files,
    options: {
      Hostname: HOSTNAME,
      Entrypoint: ['/bin/sh', '-ec'],
      Cmd: [`${VERSION_STEP}\nexec /bin/k3s server`],
      ExposedPorts: { [port]: {} },
      HostConfig: {
        ...privileged(traits),
        CpuShares: CPU_SHARES,
        Tmpfs: tmpfsAt('/run', '/var/run', ...Object.values(AGENT_DIRS)),
        PortBindings: { [port]: bindings },
        ExtraHosts: [`${AGENT_NAME}:${addressOf(placement, AGENT_NAME)}`],
      },
    },
  });
}
