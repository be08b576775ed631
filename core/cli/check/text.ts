import { styleText } from 'node:util';
import type { CheckResult, ContainerRequests, WorkloadCost } from '../../autopilot/check.ts';
import type { ManifestError } from '../../autopilot/manifests/index.ts';
import { RESOURCES } from '../../autopilot/requests.ts';
import { dollars, plural } from '../../gke/wording.ts';
import { PRICE_DATE, PRICE_REGION } from '../../gke/catalog/prices.ts';
import { STANDARD_INPUT } from './read.ts';
import { objectCount, type Report, type Summary } from './report.ts';

const LABEL_WIDTH = 10;

/** A manifest's text must not be able to steer the terminal, or to pass for a line of ours. */
function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

function place(file: string, line: number | undefined): string {
  return `${file === STANDARD_INPUT ? '<stdin>' : file}${line === undefined ? '' : `:${line}`}`;
}

export function describeError({ file, line, message }: ManifestError): string {
  return printable(`${place(file, line)}: ${message}`);
}

function row(label: string, text: string): string {
  return `  ${label.padEnd(LABEL_WIDTH)}${printable(text)}\n`;
}

function describeRequests({ container, before, after }: ContainerRequests): string {
  const parts = RESOURCES.filter((resource) => after[resource] !== undefined).map((resource) => {
    const from = before[resource] === after[resource] ? '' : `${before[resource] ?? 'unset'} → `;
    return `${resource} ${from}${after[resource]}`;
  });
  return `${container}: ${parts.join(', ') || 'unset'}`;
}

function describeCost({ monthly, pods, perNode }: WorkloadCost, kind: string): string {
  const running = kind.endsWith('Job') ? ', if it ran all month' : '';
  return `${dollars(monthly)} a month for ${perNode ? 'each node' : plural(pods, 'Pod')}${running}`;
}

function describeAllowlist({ partner, path, installed }: NonNullable<CheckResult['allowlist']>): string {
  return installed
    ? `${partner} is an Autopilot partner. GKE also holds the agent's commands and fields to its allowlist, which is not public.`
    : `If this is the agent of ${partner}, add an AllowlistSynchronizer for ${path}, or pass --allowlist '${path}'.`;
}

function describeResult(result: CheckResult, verdicts: Record<'admitted' | 'refused' | 'unjudged', string>): string {
  const { file, rendered, judged, kind, allowed, findings, warnings, requests, cost } = result;
  const source = rendered ? `${file}, as rendered` : place(file, result.line);
  const title = `${kind} ${[result.namespace, result.name].filter(Boolean).join('/')}  ${source}`;
  const byNode = allowed && requests.length > 0 && !cost;
  return [
    `${verdicts[judged ? (allowed ? 'admitted' : 'refused') : 'unjudged']}  ${printable(title)}\n`,
    ...findings.flatMap(({ constraint, message, line, fix }) => [
      row(rendered ? '' : `line ${line}`.padEnd(LABEL_WIDTH - 1) + ' ', `[denied by ${constraint}] ${message}`),
      row('', `Fix: ${fix}`),
    ]),
    result.allowlist ? row('partner', describeAllowlist(result.allowlist)) : '',
    ...warnings.map((warning) => row('warning', warning)),
    ...requests.map((entry, index) => row(index === 0 ? 'requests' : '', describeRequests(entry))),
    cost ? row('cost', describeCost(cost, kind)) : '',
    byNode ? row('cost', 'billed by the node, so not estimated') : '',
  ].join('');
}

function describeSummary(summary: Summary): string {
  const { admitted, refused, notJudged, errors, skipped, monthlyCost, monthlyCostAtMost } = summary;
  const custom = notJudged > 0 ? `, ${notJudged} not judged (custom kinds)` : '';
  const problems = errors > 0 ? ` ${plural(errors, 'error')} in the input.` : '';
  const passedOver = skipped > 0 ? `${plural(skipped, 'file')} skipped; --output json says which and why.\n` : '';
  const counts = `${plural(objectCount(summary), 'object')}: ${admitted} admitted, ${refused} refused${custom}.${problems}\n${passedOver}`;
  const upTo = monthlyCostAtMost === undefined ? '' : ` to ${dollars(monthlyCostAtMost)}`;
  const cost = `The admitted Pods cost ${dollars(monthlyCost)}${upTo} a month, without DaemonSets and the cluster's fee (list prices of ${PRICE_DATE}, ${PRICE_REGION}).\n`;
  return `${objectCount(summary) > 0 ? '\n' : ''}${counts}${monthlyCost > 0 ? cost : ''}`;
}

export function textReport(): Report {
  const verdicts = {
    admitted: styleText('green', 'admitted'),
    refused: styleText(['red', 'bold'], 'refused '),
    unjudged: styleText('dim', 'unjudged'),
  };
  return { start: () => '', result: (result) => describeResult(result, verdicts), end: describeSummary };
}
