import { RE2JS } from 're2js';
import { invalidField } from '../../shared/errors.ts';

const MAX_GLOB_BYTES = 1024;
const SIGNS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };
const CHOICE: Record<string, string> = { '{': '(?:', ',': '|', '}': ')' };

/** Compiles a `matchGlob`. RE2 takes linear time, whatever the pattern. */
export function globMatcher(glob: string): (name: string) => boolean {
  const invalid = invalidField('matchGlob', glob, `Must be a valid glob of at most ${MAX_GLOB_BYTES} bytes.`);
  if (Buffer.byteLength(glob) > MAX_GLOB_BYTES) throw invalid;
  let depth = 0;
  const source = glob.replace(/\*\*\/?|\[[^\]]+\]|\\?./gsu, (token) => {
    if (token === '{') depth++;
    const ofChoice = depth > 0 && CHOICE[token];
    if (ofChoice && token === '}') depth--;
    if (ofChoice) return ofChoice;
    if (token.startsWith('[')) return token.replace(/^\[!/, '[^');
    return SIGNS[token] ?? RE2JS.quote(token.replace(/^\\/, ''));
  });
  try {
    const pattern = RE2JS.compile(source, RE2JS.DOTALL);
    return (name) => pattern.matches(name);
  } catch {
    throw invalid;
  }
}
