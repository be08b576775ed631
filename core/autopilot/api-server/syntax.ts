// Kubernetes' forms of names. Each function returns what is wrong with a text, if anything is.
import type { FieldPath } from '../workload.ts';
import { invalid, type Problems } from './problem.ts';

export type Syntax = (text: string) => string | undefined;

function syntax(pattern: RegExp, longest: number, rule: string): Syntax {
  return (text) => {
    if (text.length > longest) return `must be no more than ${longest} characters`;
    return pattern.test(text) ? undefined : rule;
  };
}

const ENDS = 'and must start and end with an alphanumeric character';

export const dnsLabel = syntax(
  /^[a-z\d](?:[a-z\d-]*[a-z\d])?$/,
  63,
  `a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', ${ENDS}`,
);

export const dnsSubdomain = syntax(
  /^[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*$/,
  253,
  `a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', ${ENDS}`,
);

export const pathSegment = syntax(
  /^(?!\.\.?$)[^/%]*$/,
  Infinity,
  "may not be '.' or '..', and may not contain '/' or '%'",
);

const labelValue = syntax(
  /^(?:[a-z\d](?:[\w.-]*[a-z\d])?)?$/i,
  63,
  `a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', ${ENDS}`,
);

const namePart = syntax(
  /^[a-z\d](?:[\w.-]*[a-z\d])?$/i,
  63,
  `name part must consist of alphanumeric characters, '-', '_' or '.', ${ENDS}`,
);

export const qualifiedName: Syntax = (text) => {
  const slash = text.indexOf('/');
  return (slash < 0 ? undefined : dnsSubdomain(text.slice(0, slash))) ?? namePart(text.slice(slash + 1));
};

export const portName = syntax(
  /^(?=.*[a-z])[a-z\d]+(?:-[a-z\d]+)*$/,
  15,
  'must contain only lower case letters, digits and single hyphens between them, and at least one letter',
);

export const dataKey = syntax(
  /^(?!\.$|\.\.)[\w.-]+$/,
  253,
  "a valid config key must consist of alphanumeric characters, '-', '_' or '.'",
);

/** As Go decodes it: padded, and broken into lines or not. */
export function isBase64(text: string): boolean {
  const digits = text.replace(/[\r\n]/g, '');
  return digits.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(digits);
}

/** An absent or empty text passes. */
export function* checkSyntax(text: string | undefined, path: FieldPath, form: Syntax): Problems {
  const why = text ? form(text) : undefined;
  if (why) yield invalid(path, text, why);
}

export function* checkLabels(labels: Record<string, string> | undefined, path: FieldPath): Problems {
  for (const [key, value] of Object.entries(labels ?? {})) {
    const [ofKey, ofValue] = [qualifiedName(key), labelValue(value)];
    if (ofKey) yield invalid([...path, key], key, ofKey);
    else if (ofValue) yield invalid([...path, key], value, ofValue);
  }
}

/** A port's number, or its name. */
export function* checkPort(port: number | string | undefined, path: FieldPath): Problems {
  if (typeof port === 'string') yield* checkSyntax(port, path, portName);
  else if (port !== undefined && (port < 1 || port > 65_535)) {
    yield invalid(path, port, 'must be between 1 and 65535, inclusive');
  }
}
