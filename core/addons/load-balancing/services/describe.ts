import type { V1Service } from '@kubernetes/client-node';
import type { ComputeResources, NetworkBalancer, Owner } from '../../../traffic/model.ts';
import { isInternalService } from '../../../traffic/services.ts';
import { annotatedPorts } from './local-urls.ts';

const ADDRESS_NAMES = 'networking.gke.io/load-balancer-ip-addresses';
const GLOBAL_ACCESS = 'networking.gke.io/internal-load-balancer-allow-global-access';

export function ownerOf({ metadata: { namespace = '', name = '', uid = '' } = {} }: V1Service): Owner {
  return { kind: 'Service', namespace, name, uid };
}

/** `addresses` are those reserved in the cluster's region. */
export function describeService(service: V1Service, addresses: ComputeResources['addresses']): NetworkBalancer {
  const { metadata, spec } = service;
  const owner = ownerOf(service);
  const names = metadata?.annotations?.[ADDRESS_NAMES]?.split(',').map((name) => name.trim());
  const reserved = addresses.find(({ name, address }) => names?.includes(name) ?? address === spec?.loadBalancerIP);
  const reach = metadata?.annotations?.[GLOBAL_ACCESS] === 'true' ? 'global' : 'region';
  return {
    type: 'network',
    owner,
    className: spec?.loadBalancerClass ?? '',
    reserved: reserved && { name: reserved.name, address: reserved.address },
    internal: isInternalService(service) ? reach : undefined,
    localPorts: annotatedPorts(service),
    ports: (spec?.ports ?? []).flatMap(({ protocol = 'TCP', port, name: portName = '' }) => {
      const target = { namespace: owner.namespace, service: owner.name, port, portName };
      return protocol === 'TCP' || protocol === 'UDP' ? { protocol, port, target } : [];
    }),
    clientIpAffinity: spec?.sessionAffinity === 'ClientIP',
  };
}
