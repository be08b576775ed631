import type { KubernetesObject } from '@kubernetes/client-node';
import { allowlistPaths } from '../../autopilot/allowlists.ts';
import { checkManifest, type CheckResult } from '../../autopilot/check.ts';
import type { LocatedManifest, ManifestError, Skipped } from '../../autopilot/manifests/index.ts';
import { TrafficAdvice } from '../../autopilot/traffic-advice.ts';
import { nameOf } from '../../gke/objects.ts';
import { readInputs } from './inputs.ts';
import type { RenderOptions } from './render.ts';
import { jsonReport, objectCount, type Summary } from './report.ts';
import { sarifReport } from './sarif.ts';
import { describeError, textReport } from './text.ts';
import { Total } from './total.ts';
import { isComputeClass, type ComputeClass } from '../../gke/compute-classes/spec.ts';

const REPORTS = { text: textReport, json: jsonReport, sarif: sarifReport };
const BATCH_LENGTH = 2 ** 16;
/** Past so many, results no longer wait for their turn behind an Ingress. */
const MOST_HELD = 5000;

export interface CheckOptions extends RenderOptions {
  output: keyof typeof REPORTS;
  allowNetAdmin?: boolean;
  allowlist: string[];
}

function write(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, () => resolve()));
}

/**
 * A chart prints its AllowlistSynchronizer last, so an agent that lacks its allowlist is judged again at the end.
 * The advice on an Ingress or a Gateway waits for the end too, since any later object may bear on it.
 */
async function* judge(paths: string[], options: CheckOptions): AsyncGenerator<CheckResult | ManifestError | Skipped> {
  const policy = { ...options, allowlists: [...options.allowlist], computeClasses: new Map<string, ComputeClass>() };
  const waiting: LocatedManifest[] = [];
  const traffic = new TrafficAdvice();
  const held: [CheckResult, object: KubernetesObject][] = [];
  for await (const entry of readInputs(paths, options)) {
    if (!('object' in entry)) {
      yield entry;
      continue;
    }
    policy.allowlists.push(...allowlistPaths(entry.object));
    if (isComputeClass(entry.object)) policy.computeClasses.set(nameOf(entry.object), entry.object);
    const result = checkManifest(entry, policy);
    const isAdvised = traffic.add(entry);
    if (result.allowlist?.installed === false) waiting.push(entry);
    else if (isAdvised || (held.length > 0 && held.length < MOST_HELD)) held.push([result, entry.object]);
    else yield result;
  }
  for (const [result, object] of held)
    yield { ...result, warnings: [...result.warnings, ...traffic.warningsFor(object)] };
  for (const entry of waiting) yield checkManifest(entry, policy);
}

/** Prints the report as it grows, and returns the exit code. */
export async function runCheck(paths: string[], options: CheckOptions): Promise<number> {
  const report = REPORTS[options.output]();
  const errors: ManifestError[] = [];
  const skipped: Skipped[] = [];
  const summary: Summary = { admitted: 0, refused: 0, notJudged: 0, errors: 0, skipped: 0, monthlyCost: 0 };
  const total = new Total();
  let batch = report.start();

  for await (const result of judge(paths, options)) {
    if ('reason' in result) summary.skipped = skipped.push(result);
    if ('message' in result) summary.errors = errors.push(result);
    if (!('object' in result)) continue;
    summary[result.judged ? (result.allowed ? 'admitted' : 'refused') : 'notJudged'] += 1;
    total.add(result);
    batch += report.result(result);
    if (batch.length < BATCH_LENGTH) continue;
    await write(batch);
    batch = '';
  }

  await write(batch + report.end({ ...summary, ...total.costs() }, errors, skipped));
  for (const error of errors) console.error(describeError(error));
  if (errors.length > 0) return 2;
  if (objectCount(summary) === 0) console.error('No Kubernetes object was found in the input.');
  return summary.refused > 0 ? 1 : 0;
}
