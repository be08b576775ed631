import { cel, mutatingPolicy } from '../../kube/admission.ts';
import type { ManagedObject } from '../../kube/managed-objects.ts';
import { NEG_STATUS, READINESS_GATE } from '../../traffic/neg-names.ts';

/**
 * Gives the gate to each new pod of a Service that has network endpoint groups. The API server applies the policy by
 * itself, once for each Service in the pod's namespace, and admits the pod whatever goes wrong.
 */
export function gatePolicy(): ManagedObject[] {
  const conditions = {
    'has-groups': `has(params.metadata.annotations) && ${cel(NEG_STATUS)} in params.metadata.annotations`,
    'has-labels': 'has(params.spec.selector) && has(object.metadata.labels)',
    selects: 'params.spec.selector.all(key, object.metadata.labels[?key].orValue("\\n") == params.spec.selector[key])',
    'lacks-gate': `!object.spec.?readinessGates.orValue([]).exists(gate, gate.conditionType == ${cel(READINESS_GATE)})`,
  };
  // As a map: a list of typed objects makes the API server panic, which refuses the pod.
  const gate = cel({ conditionType: READINESS_GATE });
  const expression =
    `has(object.spec.readinessGates) ? [JSONPatch{op: "add", path: "/spec/readinessGates/-", value: ${gate}}]` +
    ` : [JSONPatch{op: "add", path: "/spec/readinessGates", value: [${gate}]}]`;
  return mutatingPolicy({
    name: 'neg-readiness-gate',
    resource: 'pods',
    operations: ['CREATE'],
    paramKind: 'Service',
    conditions,
    patches: [expression],
  });
}
