import type { V1Container, V1Probe } from '@kubernetes/client-node';
import { isSidecar } from '../../gke/objects.ts';
import { parseQuantity } from '../../gke/quantity.ts';
import type { FieldPath } from '../workload.ts';
import { duplicates, invalid, problem, type Problems, quoted, required } from './problem.ts';
import { checkPort, checkSyntax, dataKey, dnsLabel, dnsSubdomain, portName } from './syntax.ts';

const STANDARD_RESOURCE = /^(?:cpu|memory|ephemeral-storage|hugepages-.+)$/;
const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'] as const;
const HANDLERS = ['exec', 'httpGet', 'tcpSocket', 'grpc'] as const;

function* checkPorts({ ports = [] }: V1Container, path: FieldPath): Problems {
  yield* duplicates(ports, path, 'name');
  for (const [index, { name, containerPort, hostPort }] of ports.entries()) {
    yield* checkSyntax(name, [...path, index, 'name'], portName);
    yield* checkPort(containerPort, [...path, index, 'containerPort']);
    yield* checkPort(hostPort || undefined, [...path, index, 'hostPort']);
  }
}

function* checkEnvironment({ env = [] }: V1Container, path: FieldPath): Problems {
  for (const [index, { name, value, valueFrom }] of env.entries()) {
    if (/[^ -<>-~]/.test(name)) {
      yield invalid([...path, index, 'name'], name, "must consist only of printable ASCII characters other than '='");
    }
    if (!valueFrom) continue;
    const source = [...path, index, 'valueFrom'];
    if (Object.keys(valueFrom).length !== 1) yield invalid(source, '', 'must specify exactly one source');
    else if (value) yield invalid(source, '', 'may not be specified when `value` is not empty');
    for (const field of ['configMapKeyRef', 'secretKeyRef'] as const) {
      const reference = valueFrom[field];
      if (reference && !reference.name) yield required([...source, field, 'name']);
      yield* checkSyntax(reference?.name, [...source, field, 'name'], dnsSubdomain);
      yield* checkSyntax(reference?.key, [...source, field, 'key'], dataKey);
    }
  }
}

function* checkMounts({ volumeMounts = [] }: V1Container, path: FieldPath, volumes: Set<string>): Problems {
  const taken = new Set<string>();
  for (const [index, { name, mountPath, subPath }] of volumeMounts.entries()) {
    if (!volumes.has(name)) {
      yield problem([...path, index, 'name'], `Not found: ${quoted(name)}. Add a volume of that name to the Pod`);
    }
    if (taken.has(mountPath)) yield invalid([...path, index, 'mountPath'], mountPath, 'must be unique');
    if (subPath?.startsWith('/')) yield invalid([...path, index, 'subPath'], subPath, 'must be a relative path');
    taken.add(mountPath);
  }
}

function* checkProbe(probe: V1Probe, path: FieldPath): Problems {
  const handlers = HANDLERS.filter((handler) => probe[handler]);
  if (handlers.length === 0) yield required(path, 'must specify a handler type');
  if (handlers.length > 1) yield problem(path, 'Forbidden: may not specify more than 1 handler type');
  for (const handler of ['httpGet', 'tcpSocket', 'grpc'] as const) {
    yield* checkPort(probe[handler]?.port, [...path, handler, 'port']);
  }
  if (path.at(-1) !== 'readinessProbe' && (probe.successThreshold || 1) !== 1) {
    yield invalid([...path, 'successThreshold'], probe.successThreshold, 'must be 1');
  }
}

/** A request above its limit passes, because Autopilot lowers it before the API server validates. */
function* checkResources({ resources = {} }: V1Container, path: FieldPath): Problems {
  const { requests = {}, limits = {} } = resources;
  for (const [list, amounts] of Object.entries({ requests, limits })) {
    for (const name of Object.keys(amounts).filter((each) => !each.includes('/') && !STANDARD_RESOURCE.test(each))) {
      yield invalid([...path, list, name], name, 'must be a standard resource type or fully qualified');
    }
  }
  for (const [name, request] of Object.entries(requests)) {
    if (!name.includes('/') || name.includes('kubernetes.io/')) continue;
    const limit = limits[name];
    if (limit === undefined) {
      yield required([...path, 'limits'], `Limit must be set for non overcommitable resources, such as ${name}`);
    } else if (parseQuantity(request) !== parseQuantity(limit)) {
      yield invalid([...path, 'requests', name], request, `must be equal to ${name} limit of ${limit}`);
    }
  }
}

/** `volumes` holds the names that it may mount. */
export function* checkContainer(container: V1Container, path: FieldPath, volumes: Set<string>): Problems {
  yield* checkSyntax(container.name, [...path, 'name'], dnsLabel);
  if (!container.image) yield required([...path, 'image']);
  yield* checkPorts(container, [...path, 'ports']);
  yield* checkEnvironment(container, [...path, 'env']);
  yield* checkMounts(container, [...path, 'volumeMounts'], volumes);
  yield* checkResources(container, [...path, 'resources']);
  for (const name of PROBES) {
    const probe = container[name];
    if (!probe) continue;
    if (path.at(-2) === 'containers' || isSidecar(container)) yield* checkProbe(probe, [...path, name]);
    else yield problem([...path, name], 'Forbidden: may not be set for init containers without restartPolicy=Always');
  }
  const { privileged, allowPrivilegeEscalation } = container.securityContext ?? {};
  if (privileged && allowPrivilegeEscalation === false) {
    const why = 'cannot set `allowPrivilegeEscalation` to false and `privileged` to true';
    yield problem([...path, 'securityContext'], `Invalid value: ${why}`);
  }
}
