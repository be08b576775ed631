import type { V1APIService, V1EndpointSlice } from '@kubernetes/client-node';
import type { AddonContext } from '../../clusters/addons/addon.ts';
import { slicesByService } from '../../gke/objects.ts';
import { ignoreStatus } from '../../kube/api.ts';
import { ENDPOINT_SLICES, resource } from '../../kube/resources.ts';

const API_SERVICES = resource<V1APIService>('apiregistration.k8s.io/v1', 'apiservices');
const NAME = 'v1beta1.metrics.k8s.io';
const SERVICE = { namespace: 'kube-system', name: 'metrics-server' };

const API_SERVICE: V1APIService = {
  metadata: { name: NAME },
  spec: {
    group: 'metrics.k8s.io',
    version: 'v1beta1',
    service: SERVICE,
    // metrics-server signs its own certificate.
    insecureSkipTLSVerify: true,
    groupPriorityMinimum: 100,
    versionPriority: 100,
  },
};

function isServing({ endpoints }: V1EndpointSlice): boolean {
  // A slice with no endpoints has null here, whatever its type says.
  return (endpoints ?? []).some(({ conditions }) => conditions?.ready !== false);
}

/** A user may have given the API to a server of their own, such as an adapter for Prometheus. */
function isMetricsServers({ spec }: V1APIService): boolean {
  return spec?.service?.namespace === SERVICE.namespace && spec.service.name === SERVICE.name;
}

export function registerWhileServed(context: AddonContext): void {
  const { kube } = context;
  context.watch([API_SERVICES, ENDPOINT_SLICES], async () => {
    const registered = context.objects(API_SERVICES).find(({ metadata }) => metadata?.name === NAME);
    const slices = slicesByService(context.objects(ENDPOINT_SLICES)).get(`${SERVICE.namespace}/${SERVICE.name}`);
    const served = slices?.some(isServing);
    if (served && !registered) await kube.create(API_SERVICES.path, API_SERVICE).catch(ignoreStatus(409));
    if (!served && registered && isMetricsServers(registered)) {
      await kube.delete(`${API_SERVICES.path}/${NAME}`).catch(ignoreStatus(404));
    }
  });
}
