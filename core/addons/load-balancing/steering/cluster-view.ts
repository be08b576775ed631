import { isIPv4 } from 'node:net';
import type { V1EndpointSlice, V1Node, V1Pod, V1Service } from '@kubernetes/client-node';
import { parseCidr } from '../../../gke/cidr.ts';
import { byNamespacedName, internalIpOf, slicesByService } from '../../../gke/objects.ts';
import { selectsPod } from '../../../gke/selectors.ts';
import type { ServicePort } from '../../../traffic/model.ts';
import type { Server } from '../haproxy/setting.ts';

/** A pod behind a Service's port. */
export interface Member extends Server {
  pod: string;
  ready: boolean;
  serving: boolean;
  terminating: boolean;
}

interface Objects {
  slices: V1EndpointSlice[];
  nodes: V1Node[];
  services: V1Service[];
}

/** What the proxies need to know of the cluster, at one moment. */
export class ClusterView {
  readonly #objects: Objects;
  /** These two are by `namespace/name` of the Service. */
  readonly #slices: Map<string, V1EndpointSlice[]>;
  readonly #services: Map<string, V1Service>;

  constructor(objects: Objects) {
    this.#objects = objects;
    this.#slices = slicesByService(objects.slices);
    this.#services = byNamespacedName(objects.services);
  }

  /** In the order of their names. */
  members({ namespace, service, portName }: ServicePort): Member[] {
    const members = (this.#slices.get(`${namespace}/${service}`) ?? []).flatMap((slice) => {
      // The slice has the number that a named target port stands for on these pods.
      const port = slice.ports?.find(({ name = '' }) => name === portName)?.port;
      return (slice.endpoints ?? []).flatMap(({ targetRef, addresses: [address = ''], conditions = {} }) => {
        if (!port || targetRef?.kind !== 'Pod' || !targetRef.name || !isIPv4(address)) return [];
        const { ready = true, serving = ready, terminating = false } = conditions;
        return [{ pod: targetRef.name, address, port, ready, serving, terminating }];
      });
    });
    // A pod is in two slices for a moment when it moves between them, and an address can be reused as quickly.
    members.sort((a, b) => Number(b.terminating) - Number(a.terminating));
    const byAddress = new Map(members.map((member) => [`${member.address}:${member.port}`, member]));
    return [...byAddress.values()].sort((a, b) => a.pod.localeCompare(b.pod));
  }

  selects({ namespace, service }: ServicePort, pod: V1Pod): boolean {
    return selectsPod(this.#services.get(`${namespace}/${service}`) ?? {}, pod);
  }

  /** Each node's pod range, with the node's address. */
  podRanges(): { range: string; via: string }[] {
    const ranges = this.#objects.nodes.flatMap((node) => {
      const via = internalIpOf(node) ?? '';
      const range = parseCidr(node.spec?.podCIDR)?.text;
      return range && isIPv4(via) ? [{ range, via }] : [];
    });
    return ranges.sort((a, b) => a.range.localeCompare(b.range));
  }
}
