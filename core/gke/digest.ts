import { isObject } from './json.ts';

/** JSON with keys in order, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

/** Eight hex digits of FNV-1a: for names and fingerprints, never for secrets. */
export function shortHash(text: string, seed = 0x811c9dc5): string {
  let hash = seed;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}

/** The seed is the fingerprint that GKE gives a cluster without labels. */
export function labelFingerprint(labels: Record<string, string> = {}): string {
  return shortHash(Object.keys(labels).length > 0 ? canonicalJson(labels) : '', 0xa9dc16a7);
}

/** Digits that are always the same for the same text, so that an implied resource needs no stored ID. */
export function numericId(text: string, digits: number): string {
  const hash = BigInt(`0x${shortHash(text)}${shortHash(text, 1)}${shortHash(text, 2)}`);
  return `1${hash
    .toString()
    .slice(1 - digits)
    .padStart(digits - 1, '0')}`;
}
