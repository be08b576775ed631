import type { z } from 'zod';
import { GkeError } from '../../gke/errors.ts';
import { isObject } from '../../gke/json.ts';
import { invalidField } from './errors.ts';

export type Body = Record<string, unknown>;

/** Google's APIs read `null` and an empty list as "not set", and never send either back. */
function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutBlanks);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(
    ([, item]) => item !== null && (!Array.isArray(item) || item.length > 0),
  );
  return Object.fromEntries(entries.map(([name, item]) => [name, withoutBlanks(item)]));
}

/** Checks a body, naming the first bad field from `root` down. */
export function parseBody<Schema extends z.ZodType>(schema: Schema, body: Body, root: string): z.output<Schema> {
  const result = schema.safeParse(withoutBlanks(body), { reportInput: true });
  if (result.success) return result.data;
  const { path = [], input, message } = result.error.issues[0] ?? {};
  const field = root + path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`)).join('');
  if (input === undefined) throw new GkeError('badRequest', `Required field '${field}' not specified`, { field });
  throw invalidField(field, input, `${message}`);
}

/** JSON merge patch: objects merge, and anything else replaces. `parseBody` then drops the nulls. */
export function mergePatch(target: Body, patch: Body): Body {
  const merged = { ...target };
  for (const [name, value] of Object.entries(patch)) {
    const current = merged[name];
    merged[name] = isObject(current) && isObject(value) ? mergePatch(current, value) : value;
  }
  return merged;
}
