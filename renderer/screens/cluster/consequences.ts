import { plural } from '../../../core/gke/wording.ts';
import type { DrainPreview } from '../../../core/protocol/views.ts';
import { firstFew, formatDuration } from '../../lib/format.ts';

const MOST_NAMED = 3;

export interface Consequence {
  text: string;
  /** Something is lost, stops running or holds the change up. */
  grave: boolean;
}

function named(pods: string[]): string {
  return firstFew(
    pods.map((pod) => pod.replace(/^default\//, '')),
    MOST_NAMED,
  );
}

/** What a drain would do, the worst first. `autoscaled` says that an autoscaler could add nodes afterwards. */
export function consequencesOf(preview: DrainPreview, autoscaled: boolean): Consequence[] {
  const { going, staying, moved, pending, lost, emptied, budgets, patienceSeconds } = preview;
  const count = (pods: string[]): string => plural(pods.length, 'pod');
  const relief = autoscaled ? 'unless the autoscaler adds a node that fits' : 'until you add nodes';
  const patience = formatDuration(patienceSeconds * 1000).replace(/ 0 (min|s)$/, '');
  const held = budgets.slice(0, MOST_NAMED).map(({ name, pod }) => {
    const budget = `Disruption budget ${name} allows no eviction of ${named([pod])} now.`;
    return patienceSeconds > 0
      ? `${budget} The drain will wait for it up to ${patience}, then delete the pod.`
      : `${budget} A pool’s deletion ignores that.`;
  });
  const grave = [
    lost.length > 0 && `${count(lost)} with no controller will be lost for good: ${named(lost)}.`,
    going > 0 && staying === 0 && `No node will be left, so no pod can run ${relief}.`,
    pending.length > 0 && `${count(pending)} will fit on no other node and stay Pending ${relief}: ${named(pending)}.`,
    ...held,
    emptied.length > 0 && `The emptyDir volumes of ${named(emptied)} will start empty.`,
  ];
  const plain =
    moved.length > 0 ? [`${count(moved)} will stop, and start again on another node: ${named(moved)}.`] : [];
  return [
    ...grave.flatMap((text) => (text ? { text, grave: true } : [])),
    ...plain.map((text) => ({ text, grave: false })),
  ];
}
