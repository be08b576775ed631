// Generations, and the preconditions on them.
import { GkeError } from '../../gke/errors.ts';
import { invalidField } from '../shared/errors.ts';
import type { Versioned } from './route.ts';

const NAMES = ['GenerationMatch', 'GenerationNotMatch', 'MetagenerationMatch', 'MetagenerationNotMatch'] as const;

export const CONDITIONS = NAMES.map((name) => `if${name}`);
export const SOURCE_CONDITIONS = NAMES.map((name) => `ifSource${name}`);
export const METAGENERATION_CONDITIONS = CONDITIONS.filter((name) => name.includes('Meta'));

export type Conditions = Partial<Record<(typeof NAMES)[number], number>>;

/** Stands for a 304, which has no body. */
export class NotModified extends Error {}

export function wholeNumber(name: string, text: string | null): number | undefined {
  if (!text) return undefined;
  if (!/^\d{1,19}$/.test(text)) throw invalidField(name, text, 'Must be a whole number.');
  return Number(text);
}

export function conditionsOf(query: URLSearchParams, prefix: 'if' | 'ifSource' = 'if'): Conditions {
  return Object.fromEntries(NAMES.map((name) => [name, wholeNumber(prefix + name, query.get(prefix + name))]));
}

export function conditionNotMet(): GkeError {
  return new GkeError('conditionNotMet', 'At least one of the pre-conditions you specified did not hold.');
}

/** What does not exist has the generation 0, and meets no other condition. */
export function checkConditions(conditions: Conditions, found: Versioned | undefined): void {
  const { generation = 0, metageneration = NaN } = found ?? {};
  const { GenerationMatch, GenerationNotMatch, MetagenerationMatch, MetagenerationNotMatch } = conditions;
  const differs = (wanted: number | undefined, actual: number): boolean => wanted !== undefined && wanted !== actual;
  if (differs(GenerationMatch, generation) || differs(MetagenerationMatch, metageneration)) throw conditionNotMet();
  if (!found && (GenerationNotMatch ?? MetagenerationNotMatch) !== undefined) throw conditionNotMet();
  if (GenerationNotMatch === generation || MetagenerationNotMatch === metageneration) throw new NotModified();
}
