import type { V1CronJob, V1LabelSelector, V1PodSpec, V1StatefulSet } from '@kubernetes/client-node';
import { matchesSelector } from '../../gke/selectors.ts';
import { containersOf, type FieldPath, valueAt, type Workload } from '../workload.ts';
import { checkContainer } from './containers.ts';
import { checkLabelsAndAnnotations } from './metadata.ts';
import { duplicates, invalid, problem, type Problems, quoted, required, unsupported } from './problem.ts';
import { checkLabels, checkSyntax, dnsLabel, dnsSubdomain } from './syntax.ts';

const COUNTS = ['replicas', 'parallelism', 'completions', 'backoffLimit', 'minReadySeconds', 'revisionHistoryLimit'];
const SCHEDULE =
  /^(?:@(?:yearly|annually|monthly|weekly|daily|midnight|hourly|every \S+)|\s*(?:[\w*?,/-]+(?:\s+|$)){5})$/;

function* checkVolumes({ volumes = [] }: V1PodSpec, path: FieldPath): Problems {
  yield* duplicates(volumes, path, 'name');
  for (const [index, { name, ...sources }] of volumes.entries()) {
    yield* checkSyntax(name, [...path, index, 'name'], dnsLabel);
    const [, second] = Object.keys(sources);
    if (second) yield problem([...path, index, second], 'Forbidden: may not specify more than 1 volume type');
    if (sources.secret && !sources.secret.secretName) yield required([...path, index, 'secret', 'secretName']);
    if (sources.configMap && !sources.configMap.name) yield required([...path, index, 'configMap', 'name']);
  }
}

function* checkTolerations({ tolerations = [] }: V1PodSpec, path: FieldPath): Problems {
  for (const [index, { key, operator = '', value }] of tolerations.entries()) {
    const at = [...path, index, 'operator'];
    if (!key && operator !== 'Exists') yield invalid(at, operator, 'operator must be Exists when `key` is empty');
    if (value && operator === 'Exists') yield invalid(at, value, "value must be empty when `operator` is 'Exists'");
  }
}

function* checkPodSpec({ object, spec, specPath }: Workload): Problems {
  const claims = (object as V1StatefulSet).spec?.volumeClaimTemplates ?? [];
  const volumes = new Set(
    [...(spec.volumes ?? []), ...claims.map(({ metadata }) => metadata)].map((each) => each?.name ?? ''),
  );
  if (spec.containers.length === 0) yield required([...specPath, 'containers']);
  const names = new Set<string>();
  for (const { container, path } of containersOf(spec)) {
    if (names.has(container.name))
      yield problem([...specPath, ...path, 'name'], `Duplicate value: ${quoted(container.name)}`);
    names.add(container.name);
    yield* checkContainer(container, [...specPath, ...path], volumes);
  }
  yield* checkVolumes(spec, [...specPath, 'volumes']);
  yield* checkTolerations(spec, [...specPath, 'tolerations']);
  yield* checkLabels(spec.nodeSelector, [...specPath, 'nodeSelector']);
  yield* checkSyntax(spec.serviceAccountName, [...specPath, 'serviceAccountName'], dnsSubdomain);
}

function* checkSelector({ object, kind, podMetadata }: Workload): Problems {
  const labels = podMetadata?.labels ?? {};
  const written = valueAt(object, ['spec', 'selector']);
  const selector = (kind === 'ReplicationController' ? { matchLabels: written ?? labels } : written) as V1LabelSelector;
  if (Object.keys(selector.matchLabels ?? {}).length === 0 && !selector.matchExpressions?.length) {
    yield invalid(['spec', 'selector'], selector, `empty selector is invalid for ${kind.toLowerCase()}`);
  } else if (!matchesSelector(labels, selector)) {
    yield invalid(['spec', 'template', 'metadata', 'labels'], labels, '`selector` does not match template `labels`');
  }
}

function* checkRestartPolicy({ kind, spec, specPath }: Workload): Problems {
  const supported = kind.endsWith('Job') ? ['OnFailure', 'Never'] : ['Always'];
  const path = [...specPath, 'restartPolicy'];
  if (supported.includes(spec.restartPolicy || 'Always')) return;
  yield spec.restartPolicy
    ? unsupported(path, spec.restartPolicy, supported)
    : required(path, 'valid values: "OnFailure", "Never"');
}

function* checkController(workload: Workload): Problems {
  const { object, kind, specPath, podMetadata } = workload;
  const controller = specPath.slice(0, -2);
  for (const path of COUNTS.map((field) => [...controller, field])) {
    const count = valueAt(object, path) as number | undefined;
    if (count !== undefined && count < 0) yield invalid(path, count, 'must be greater than or equal to 0');
  }
  yield* checkLabelsAndAnnotations(podMetadata, [...controller, 'template', 'metadata']);
  yield* checkRestartPolicy(workload);
  if (!kind.endsWith('Job')) yield* checkSelector(workload);
  if (
    valueAt(object, ['spec', 'strategy', 'type']) === 'Recreate' &&
    valueAt(object, ['spec', 'strategy', 'rollingUpdate'])
  ) {
    const why = "may not be specified when strategy `type` is 'Recreate'";
    yield problem(['spec', 'strategy', 'rollingUpdate'], `Forbidden: ${why}`);
  }
  const { schedule } = (object as V1CronJob).spec ?? {};
  if (schedule !== undefined && !SCHEDULE.test(schedule)) {
    yield invalid(['spec', 'schedule'], schedule, 'expected exactly 5 fields. A time zone goes in `timeZone`');
  }
}

export function* checkWorkload(workload: Workload): Problems {
  if (workload.kind !== 'Pod') yield* checkController(workload);
  yield* checkPodSpec(workload);
}
