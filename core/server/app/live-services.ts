import type { V1EndpointSlice, V1Service } from '@kubernetes/client-node';
import { namespacedName, slicesByService } from '../../gke/objects.ts';
import type { AddonReports, ServiceView } from '../../protocol/live.ts';
import { fullName, identity } from './live-identity.ts';

/** A pod is in one slice for each IP family, and for a moment may be in two of one. */
function countEndpoints(slices: V1EndpointSlice[]): ServiceView['endpoints'] {
  const endpoints = slices.flatMap((slice) => slice.endpoints ?? []);
  const count = (some: typeof endpoints): number =>
    new Set(some.map(({ targetRef, addresses }) => targetRef?.uid ?? addresses[0])).size;
  return {
    ready: count(endpoints.filter(({ conditions }) => conditions?.ready ?? true)),
    total: count(endpoints.filter(({ conditions }) => !conditions?.terminating)),
  };
}

function serviceView(service: V1Service, slices: V1EndpointSlice[], urls?: Record<number, string>): ServiceView {
  const { spec = {}, status } = service;
  const id = identity(service);
  const selector = Object.entries(spec.selector ?? {}).map((pair) => pair.join('='));
  const [ingress] = status?.loadBalancer?.ingress ?? [];
  return {
    ...id,
    system: id.system || fullName(id) === 'default/kubernetes',
    type: spec.type ?? 'ClusterIP',
    clusterIp: spec.clusterIP,
    externalIp: ingress?.ip ?? ingress?.hostname ?? spec.externalIPs?.[0],
    externalName: spec.externalName,
    selector: selector.join(',') || undefined,
    endpoints: countEndpoints(slices),
    ports: (spec.ports ?? []).map(({ port, protocol = 'TCP', name, targetPort = port, nodePort }) => ({
      port,
      protocol,
      name,
      targetPort,
      nodePort,
      // A slice leaves out a port whose named target its pods do not have.
      endpoints: countEndpoints(slices.filter(({ ports }) => ports?.some((it) => (it.name ?? '') === (name ?? ''))))
        .ready,
      localUrl: protocol === 'TCP' ? urls?.[port] : undefined,
    })),
  };
}

export function serviceViews(
  services: V1Service[],
  slices: V1EndpointSlice[],
  localUrls: AddonReports['localUrls'] = {},
): ServiceView[] {
  const slicesOf = slicesByService(slices);
  return services.map((service) => {
    const key = namespacedName(service);
    return serviceView(service, slicesOf.get(key) ?? [], localUrls[key]);
  });
}
