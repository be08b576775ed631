// Network endpoint groups, which let a load balancer reach pods without going through a node's port.
import type { V1Service } from '@kubernetes/client-node';
import * as z from 'zod';
import { annotationOf, nameOf, namespaceOf } from '../gke/objects.ts';
import { parseJson } from './fields.ts';
import { NEG } from './neg-names.ts';
import { cloudName } from './site.ts';

const negSchema = z.object({
  ingress: z.boolean().optional(),
  exposed_ports: z.record(z.string(), z.object({ name: z.string().optional() })).optional(),
});

function negAnnotation(service: V1Service): z.infer<typeof negSchema> {
  return parseJson(negSchema, annotationOf(service, NEG) ?? '{}') ?? {};
}

export function hasIngressNegs(service: V1Service): boolean {
  return negAnnotation(service).ingress === true;
}

export function negName(clusterId: string, service: V1Service, port: number): string {
  const custom = negAnnotation(service).exposed_ports?.[port]?.name;
  return custom || cloudName(`k8s1-${clusterId.slice(0, 8)}`, [namespaceOf(service), nameOf(service), port]);
}

/** The name of each group that a Service has, by port: those that load balancers use, and those that it exposes. */
export function negsOf(clusterId: string, service: V1Service, used: number[]): Record<number, string> {
  const exposed = negAnnotation(service).exposed_ports ?? {};
  const ports = (service.spec?.ports ?? []).filter(({ port }) => used.includes(port) || port in exposed);
  return Object.fromEntries(ports.map(({ port }) => [port, negName(clusterId, service, port)]));
}
