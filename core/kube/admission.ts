import type { V1MatchCondition, V1MutatingWebhookConfiguration, V1RuleWithOperations } from '@kubernetes/client-node';
import { agentUrl } from '../protocol/agent.ts';
import type { ManagedObject } from './managed-objects.ts';

export const ADMISSION_GROUP = 'admissionregistration.k8s.io';

/** A value as a literal of CEL, whose strings, lists and maps are JSON's. */
export const cel = JSON.stringify;

/** Conditions and patches are in CEL. Each patch gives a list of JSONPatch, and sees what the one before has done. */
export interface MutatingPolicy {
  name: string;
  /** Of the core group, such as `pods`. */
  resource: string;
  operations: ('CREATE' | 'UPDATE')[];
  conditions: Record<string, string>;
  patches: string[];
  /** Applies it once for each object of this core kind in the request's namespace, which CEL sees as `params`. */
  paramKind?: string;
}

/** A MutatingAdmissionPolicy, and its binding. */
export function mutatingPolicy(policy: MutatingPolicy): ManagedObject[] {
  const { name, resource, operations, conditions, patches, paramKind } = policy;
  const metadata = { name: `drydock-${name}` };
  const managed = (kind: string, spec: object): ManagedObject => {
    const object = { apiVersion: `${ADMISSION_GROUP}/v1`, kind, metadata, spec };
    return { object, mode: 'Reconcile', fallbacks: [`${ADMISSION_GROUP}/v1beta1`, `${ADMISSION_GROUP}/v1alpha1`] };
  };
  return [
    managed('MutatingAdmissionPolicy', {
      ...(paramKind && { paramKind: { apiVersion: 'v1', kind: paramKind } }),
      matchConstraints: {
        resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], resources: [resource], operations }],
      },
      matchConditions: Object.entries(conditions).map(([condition, expression]) => ({ name: condition, expression })),
      mutations: patches.map((expression) => ({ patchType: 'JSONPatch', jsonPatch: { expression } })),
      failurePolicy: 'Ignore',
      // A webhook may add a container, or a selector.
      reinvocationPolicy: 'IfNeeded',
    }),
    managed('MutatingAdmissionPolicyBinding', {
      policyName: metadata.name,
      ...(paramKind && { paramRef: { selector: {}, parameterNotFoundAction: 'Allow' } }),
    }),
  ];
}

export interface MutatingWebhook {
  /** Of the configuration. */
  name: string;
  /** The name that the API server's messages give. */
  webhook: string;
  /** Of the cluster agent. */
  route: string;
  rules: V1RuleWithOperations[];
  matchConditions: V1MatchCondition[];
}

/** Has the API server ask the cluster agent, and admit the object as it is while the agent is down. */
export function mutatingWebhook({ name, webhook, route, ...matching }: MutatingWebhook, caPem: string): ManagedObject {
  const object: V1MutatingWebhookConfiguration = {
    apiVersion: `${ADMISSION_GROUP}/v1`,
    kind: 'MutatingWebhookConfiguration',
    metadata: { name },
    webhooks: [
      {
        name: webhook,
        clientConfig: { url: agentUrl(route), caBundle: btoa(caPem) },
        ...matching,
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        failurePolicy: 'Ignore',
      },
    ],
  };
  return { object, mode: 'Reconcile' };
}

export function webhookPath({ name }: MutatingWebhook): string {
  return `/apis/${ADMISSION_GROUP}/v1/mutatingwebhookconfigurations/${name}`;
}
