import type { CostItem } from '../gke/cost.ts';
import type { ClusterKey } from '../gke/names.ts';
import type { CachedImage, ImageProgress } from './engine.ts';
import type { ClusterSummary } from './views.ts';

export interface DownloadView {
  /** The one that is coming now, which is number `position` of `count`. */
  image: string;
  detail: string;
  position: number;
  count: number;
  /** Of them all. */
  fraction: number;
  secondsLeft?: number;
}

/** The sample on one of its two clusters. */
export interface SampleSide {
  mode: ClusterSummary['mode'];
  key: ClusterKey;
  exists: boolean;
  /** What it is doing, or how it stands. */
  status: string;
  /** The application's page, while its load balancer serves. */
  url?: string;
  cost: Omit<CostItem, 'kind'>[];
}

/** What the application says when it is asked through its load balancer. */
export interface SampleAnswer {
  hasRead: boolean;
  /** The start of the object, or else why it was not read. */
  text: string;
}

export interface SampleView {
  /** Once `made`, it may have been stopped or changed since. Each side tells. */
  state: 'absent' | 'starting' | 'made' | 'removing' | 'failed';
  error?: string;
  download?: DownloadView;
  sides: SampleSide[];
  project: string;
  bucket: string;
  object: string;
  /** Whom the bucket's policy lets read. */
  member: string;
  manifests: string;
}

export const MODE_NAMES = { autopilot: 'Autopilot', standard: 'Standard' } as const;

/** An image's size is known only once its turn comes, so these rough proportions stand in for it. */
const WEIGHTS: Partial<Record<CachedImage['role'], number>> = { k3s: 5, warden: 3 };

/** Too little has come before this to tell the speed. */
const LEAST_MEASURED_MS = 1000;

/** How far the download of `images`, one after another, has come. Undefined for progress on any other image. */
export function downloadView(
  images: CachedImage[],
  { image, detail, fraction: ofImage = 0 }: ImageProgress,
  elapsedMs: number,
): DownloadView | undefined {
  const index = images.findIndex(({ name }) => name === image);
  if (index < 0) return undefined;
  const weights = images.map(({ role }) => WEIGHTS[role] ?? 1);
  const sum = (some: number[]): number => some.reduce((all, one) => all + one, 0);
  const fraction = (sum(weights.slice(0, index)) + (weights[index] ?? 0) * ofImage) / sum(weights);
  const isMeasured = fraction > 0 && elapsedMs >= LEAST_MEASURED_MS;
  const secondsLeft = isMeasured ? Math.ceil((elapsedMs * (1 - fraction)) / fraction / 1000) : undefined;
  return { image, detail, position: index + 1, count: images.length, fraction, secondsLeft };
}

export function timeLeftText({ secondsLeft: seconds }: DownloadView): string {
  if (seconds === undefined) return 'Measuring the speed';
  return seconds < 90
    ? `About ${Math.max(5, Math.ceil(seconds / 5) * 5)} s left`
    : `About ${Math.round(seconds / 60)} min left`;
}
