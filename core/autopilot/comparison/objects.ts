import type { KubernetesObject } from '@kubernetes/client-node';
import { isComputeClass } from '../../gke/compute-classes/spec.ts';
import { nameOf } from '../../gke/objects.ts';
import { allowlistPaths } from '../allowlists.ts';
import { fieldName } from '../api-server/problem.ts';
import { Autoscalers, identityOf, type Range } from '../autoscalers.ts';
import { checkManifest, type CheckResult } from '../check.ts';
import type { Manifest } from '../manifests/index.ts';
import { isManagedNamespace } from '../namespaces.ts';
import { amountOf, requestOf, RESOURCES } from '../requests.ts';
import { TrafficAdvice } from '../traffic-advice.ts';
import { containersOf, groupKind, replicasOf, workloadOf } from '../workload.ts';

export interface ComparedObject extends CheckResult {
  /** As written, which is how Standard takes it. `object` is Autopilot's version. */
  before: KubernetesObject;
  /** Why Standard refuses it, in the API server's words. */
  refusedOnStandard?: string;
  /** A later object of the same name takes its place, so it is neither priced nor deployed. */
  replacedBy?: Pick<Manifest, 'file' | 'line'>;
  /** Nothing before it creates its namespace. */
  lacksNamespace: boolean;
  /** For what makes Pods. A DaemonSet's is for each node. */
  replicas?: Range;
}

const OWN_NAMESPACES = ['', 'default', 'kube-public', 'kube-node-lease'];

/** Autopilot lowers such a request before the API server sees it, so `check` lets it pass. */
function requestAboveLimit(object: KubernetesObject): string | undefined {
  const workload = workloadOf(object);
  for (const { container, path } of workload ? containersOf(workload.spec) : []) {
    const { requests = {}, limits = {} } = container.resources ?? {};
    const resource = RESOURCES.find(
      (each) => limits[each] !== undefined && requestOf(container, each) > amountOf(each, limits[each]),
    );
    if (!resource) continue;
    const field = fieldName([...(workload?.specPath ?? []), ...path, 'resources', 'requests']);
    return `${field}: Invalid value: "${requests[resource]}": must be less than or equal to ${resource} limit of ${limits[resource]}`;
  }
  return undefined;
}

/** `drydock check`'s verdict on each manifest, with what follows from applying them together and in order. */
export function judgeObjects(manifests: Manifest[]): ComparedObject[] {
  const allowlists = manifests.flatMap(({ object }) => allowlistPaths(object));
  const classes = manifests.map(({ object }) => object).filter(isComputeClass);
  const computeClasses = new Map(classes.map((each) => [nameOf(each), each]));
  const traffic = new TrafficAdvice();
  const judged = manifests.map((manifest) => {
    const isAdvised = traffic.add(manifest);
    const result = checkManifest(manifest, { allowlists, computeClasses });
    return { id: identityOf(result), result, isAdvised, before: manifest.object };
  });
  const latest = new Map(judged.map(({ id, result }) => [id, result]));
  const autoscalers = new Autoscalers();
  for (const result of latest.values()) autoscalers.add(result);
  const namespaces = new Set(OWN_NAMESPACES);

  return judged.map(({ id, result, isAdvised, before }) => {
    const { file, line } = latest.get(id) ?? result;
    const workload = workloadOf(before);
    if (groupKind(before) === 'Namespace') namespaces.add(result.name);
    return {
      ...result,
      warnings: [...result.warnings, ...(isAdvised ? traffic.warningsFor(before) : [])],
      before,
      refusedOnStandard:
        requestAboveLimit(before) ?? result.findings.find(({ rule }) => rule === 'custom-class-selector')?.message,
      replacedBy: latest.get(id) === result ? undefined : { file, line },
      lacksNamespace: !namespaces.has(result.namespace) && !isManagedNamespace(result.namespace),
      replicas: workload && autoscalers.replicas(result, replicasOf(workload)),
    };
  });
}
