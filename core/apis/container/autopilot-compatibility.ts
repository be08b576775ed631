import type { KubernetesObject } from '@kubernetes/client-node';
import { isManagedNamespace, review, type Rule } from '../../autopilot/index.ts';
import { plural } from '../../gke/wording.ts';
import { isAutopilot } from '../../gke/cluster-features.ts';
import type {
  AutopilotCompatibilityIssueJson as Issue,
  CheckAutopilotCompatibilityResponseJson,
} from '../../gke/generated/google/container/v1/cluster_service_pb.ts';
import type { Cluster } from '../../gke/model.ts';
import type { KubernetesApi } from '../../kube/api.ts';

const KINDS: Record<string, string[]> = {
  v1: ['Pod', 'ReplicationController', 'Service'],
  'apps/v1': ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'],
  'batch/v1': ['Job', 'CronJob'],
  'rbac.authorization.k8s.io/v1': ['RoleBinding', 'ClusterRoleBinding'],
  'admissionregistration.k8s.io/v1': ['MutatingWebhookConfiguration'],
};
const DOCUMENTATION = 'https://cloud.google.com/kubernetes-engine/docs/concepts';

async function list(kube: KubernetesApi, apiVersion: string, kind: string): Promise<KubernetesObject[]> {
  const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/${kind.toLowerCase()}s`;
  const { items } = await kube.get<{ items: KubernetesObject[] }>(path);
  return items.map((item) => ({ ...item, apiVersion, kind }));
}

/** What a user made and would make again on Autopilot: a Deployment, and not its ReplicaSets and Pods as well. */
async function userObjects(kube: KubernetesApi): Promise<KubernetesObject[]> {
  const lists = Object.entries(KINDS).flatMap(([apiVersion, kinds]) =>
    kinds.map((kind) => list(kube, apiVersion, kind)),
  );
  const objects = (await Promise.all(lists)).flat();
  const listed = new Set(objects.map((object) => object.metadata?.uid));
  return objects.filter(
    ({ metadata = {} }) =>
      !isManagedNamespace(metadata.namespace) &&
      !metadata.labels?.['kubernetes.io/bootstrapping'] &&
      !metadata.ownerReferences?.some((owner) => listed.has(owner.uid)),
  );
}

function issueOf(rule: Rule, optional: boolean, lastObservation: string): Issue {
  return {
    lastObservation,
    constraintType: rule.constraint,
    incompatibilityType: optional ? 'ADDITIONAL_CONFIG_REQUIRED' : 'INCOMPATIBILITY',
    documentationUrl: `${DOCUMENTATION}/autopilot-${rule.constraint.includes('pod-limit') ? 'resource-requests' : 'security'}`,
    description: `${rule.reason} ${rule.fix}`,
  };
}

/** Reviews a Standard cluster's live workloads as Autopilot would. `kube` is absent when no Kubernetes answers. */
export async function checkCompatibility(
  kube: KubernetesApi | undefined,
  cluster: Cluster,
  now: string,
): Promise<CheckAutopilotCompatibilityResponseJson> {
  if (isAutopilot(cluster)) return { summary: 'This is an Autopilot cluster already.' };
  if (!kube) return { summary: 'Nothing was checked, because this cluster has no running Kubernetes.' };

  const objects = await userObjects(kube);
  const issues = new Map<string, Issue>();
  let refused = 0;
  for (const object of objects) {
    const rules = new Set(review(object).findings.map((finding) => finding.rule));
    if (rules.size === 0) continue;
    refused += 1;
    const evenWithNetAdmin = review(object, { allowNetAdmin: true }).findings;
    const subject = [object.kind, object.metadata?.namespace, object.metadata?.name].filter(Boolean).join('/');
    for (const rule of rules) {
      const optional = !evenWithNetAdmin.some((finding) => finding.rule === rule);
      const key = `${rule.id} ${optional}`;
      const issue = issues.get(key) ?? issueOf(rule, optional, now);
      (issue.subjects ??= []).push(subject);
      issues.set(key, issue);
    }
  }
  const summary = `Checked ${plural(objects.length, 'object')}; Autopilot would refuse ${refused || 'none'}.`;
  return { issues: [...issues.values()], summary };
}
