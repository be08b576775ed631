const decimal = new Intl.NumberFormat('en-US');
const wholeDollars = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits: 0 });
const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

export function formatNumber(value: number, digits = 0): string {
  return decimal.format(Number(value.toFixed(digits)));
}

export function formatWholeMoney(usd: number): string {
  return wholeDollars.format(usd);
}

/** In Kubernetes' notation: `250m`, `1.5`. */
export function formatCpu(millis: number): string {
  return millis > 0 && millis < 1000 ? `${formatNumber(millis)}m` : formatNumber(millis / 1000, 2);
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 10_000) return `${formatNumber(ms / 1000, 1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

/** Kubernetes leaves some objects without a time. */
function orDash(time: string, format: (moment: number) => string): string {
  const moment = Date.parse(time);
  return Number.isNaN(moment) ? '–' : format(moment);
}

function formatAge(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

export function formatAgo(time: string, now: number): string {
  return orDash(time, (moment) => formatAge(now - moment));
}

export function formatDateTime(time: string): string {
  return orDash(time, (moment) => dateTime.format(moment));
}

export function formatClock(time: string): string {
  return orDash(time, (moment) => clock.format(moment));
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** `a, b, c and 2 more`. */
export function firstFew(names: string[], most: number): string {
  const rest = names.length > most ? ` and ${formatNumber(names.length - most)} more` : '';
  return names.slice(0, most).join(', ') + rest;
}
