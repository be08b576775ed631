import type { ManifestError } from '../manifests/index.ts';
import { MOST_PODS } from '../standard-pool.ts';
import { dollars, plural } from '../../gke/wording.ts';
import { workloadOf } from '../workload.ts';
import type { Bills } from './bills.ts';
import type { ComparedObject } from './objects.ts';

export interface Verdict {
  choice: 'autopilot' | 'standard' | 'either' | 'neither';
  headline: string;
  detail: string;
  /** Both modes run all of it, and both bills are whole. */
  onPrice: boolean;
}

export interface Facts {
  /** Without those that a later one replaces. */
  objects: ComparedObject[];
  errors: ManifestError[];
  least: Bills;
  most: Bills;
  isOwnPool: boolean;
  /** Standard's bill on the cheapest pools that fit. */
  cheapest?: number;
}

type Finding = Omit<Verdict, 'onPrice'>;

/** Closer than this share of the dearer bill, price decides nothing. */
const ABOUT_THE_SAME = 0.03;
const MODES = { autopilot: 'Autopilot', standard: 'Standard' };

function span(from: number, to: number, format: (value: number) => string): string {
  const ends = [Math.min(from, to), Math.max(from, to)].map(format);
  return [...new Set(ends)].join(' to ');
}

/** Between the bills as they are shown, so that the three figures agree to the cent. */
function saving({ standard, autopilot }: Bills): number {
  return Math.abs(Math.round(autopilot.monthly * 100) - Math.round(standard.monthly * 100)) / 100;
}

function cheaperMode(bills: Bills): keyof Bills | 'either' {
  const [autopilot, standard] = [bills.autopilot.monthly, bills.standard.monthly];
  if (saving(bills) <= ABOUT_THE_SAME * Math.max(autopilot, standard)) return 'either';
  return autopilot < standard ? 'autopilot' : 'standard';
}

function describeCosts({ least, most }: Facts): string {
  const cost = (mode: keyof Bills): string => span(least[mode].monthly, most[mode].monthly, dollars);
  const [fewest, nodes] = [least.standard.nodes.length, most.standard.nodes.length];
  const size = `${fewest === nodes ? '' : `${fewest} to `}${plural(nodes, 'node')}`;
  return `${cost('autopilot')} a month on Autopilot, ${cost('standard')} on Standard with ${size}`;
}

function onPrice(facts: Facts): Finding {
  const { least, most, cheapest } = facts;
  const better = cheapest !== undefined && least.standard.monthly - cheapest >= 1;
  const advice = better ? ` On the cheapest pool that fits, Standard would cost ${dollars(cheapest)}.` : '';
  const detail = `Both run everything: ${describeCosts(facts)}.${advice}`;
  const [quiet, busy] = [cheaperMode(least), cheaperMode(most)];
  if (quiet !== busy) {
    const at = (mode: typeof quiet): string => (mode === 'either' ? 'They cost the same' : `${MODES[mode]} costs less`);
    const headline = `${at(quiet)} at the fewest replicas; ${at(busy).replace('They', 'they')} at the most`;
    return { choice: 'either', headline, detail };
  }
  if (quiet === 'either') return { choice: quiet, headline: 'They cost about the same', detail };
  const headline = `${MODES[quiet]} costs ${span(saving(least), saving(most), dollars)} a month less`;
  return { choice: quiet, headline, detail };
}

function onErrors({ errors, objects }: Facts): Finding | undefined {
  const files = [...new Set(errors.map(({ file }) => file))];
  if (files.length === 0) return undefined;
  const where = files.length === 1 ? files[0] : plural(files.length, 'file');
  const rest = `The figures are for the ${plural(objects.length, 'object')} without any.`;
  const detail = `There ${errors.length === 1 ? 'is' : 'are'} ${plural(errors.length, 'error')} in ${where}. ${rest}`;
  return { choice: 'neither', headline: 'Neither mode takes this as written', detail };
}

function onRefusals({ objects, most, isOwnPool }: Facts): Finding | undefined {
  const refuses = (mode: string, refused: ComparedObject[]): string[] =>
    refused.length > 0 ? [`${mode} refuses ${refused.length} of ${plural(objects.length, 'object')}.`] : [];
  const ofAutopilot = refuses(
    'Autopilot',
    objects.filter(({ allowed }) => !allowed),
  );
  const ofStandard = refuses(
    'Standard',
    objects.filter(({ refusedOnStandard }) => refusedOnStandard),
  );
  const pods = objects.reduce(
    (sum, { before, replicas }) => sum + (replicas && !workloadOf(before)?.daemon ? replicas.most : 0),
    0,
  );
  if (pods > MOST_PODS) {
    const cut = `Only ${plural(MOST_PODS, 'Pod')} are packed onto a Standard pool, so its cost is too low.`;
    const choice = ofAutopilot.length > 0 ? 'standard' : 'either';
    return { choice, headline: 'Too many Pods to compare costs', detail: [...ofAutopilot, cut].join(' ') };
  }

  const homeless = most.standard.unplaced.reduce((sum, entry) => sum + entry.pods, 0);
  const pool = isOwnPool ? 'The Standard pool has no place' : 'No Standard pool that was tried has a place';
  const against = [...ofStandard, ...(homeless > 0 ? [`${pool} for ${plural(homeless, 'Pod')}.`] : [])];
  const detail = [...ofAutopilot, ...against].join(' ');
  if (!detail) return undefined;
  if (against.length === 0) {
    const advice = 'Apply the fixes to compare costs on equal terms.';
    return { choice: 'standard', headline: 'Only Standard runs this as written', detail: `${detail} ${advice}` };
  }
  if (ofAutopilot.length > 0) return { choice: 'neither', headline: 'Neither runs all of this yet', detail };
  if (!isOwnPool || ofStandard.length > 0) {
    return { choice: 'autopilot', headline: 'Only Autopilot runs this as written', detail };
  }
  const advice = 'Change its machine type, size or Spot setting to compare costs on equal terms.';
  return { choice: 'autopilot', headline: 'Autopilot runs it all; this pool does not', detail: `${detail} ${advice}` };
}

function onUnpriced({ objects }: Facts): Finding | undefined {
  if (!objects.some(({ replicas, cost }) => replicas && !cost)) return undefined;
  const detail =
    'Autopilot bills Pods that select GPUs, TPUs or a machine series by the node, and those prices are not included.';
  return { choice: 'either', headline: 'Both run this, but the costs do not compare', detail };
}

function missingNamespaces({ objects }: Facts): string[] {
  const names = [...new Set(objects.filter((object) => object.lacksNamespace).map(({ namespace }) => namespace))];
  if (names.length === 0) return [];
  const which = names.length === 1 ? `the namespace ${names[0]}` : plural(names.length, 'namespace');
  return [`A new cluster lacks ${which}, and nothing here creates ${names.length === 1 ? 'it' : 'them'} first.`];
}

export function verdictOf(facts: Facts): Verdict {
  const obstacle = onErrors(facts) ?? onRefusals(facts) ?? onUnpriced(facts);
  const { detail, ...finding } = obstacle ?? onPrice(facts);
  return { ...finding, detail: [detail, ...missingNamespaces(facts)].join(' '), onPrice: !obstacle };
}
