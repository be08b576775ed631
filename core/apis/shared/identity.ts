import { canonicalJson, shortHash } from '../../gke/digest.ts';

const COMPUTE_ROOT = 'https://www.googleapis.com/compute/v1';

/** When the things that every project starts with claim to have been made. */
export const PROJECT_EPOCH = '2020-01-01T00:00:00.000Z';

export function computeLink(path: string): string {
  return `${COMPUTE_ROOT}/${path}`;
}

/** The `projects/...` part of a link, whose host may be Google's or ours. */
export function resourcePath(link: string): string {
  return link.replace(/^https?:\/\/.*?\/(?=projects\/)/, '');
}

/** Serves as a fingerprint or an etag, which clients decode as base64. */
export function fingerprintOf(value: unknown): string {
  return btoa(shortHash(canonicalJson(value)));
}
