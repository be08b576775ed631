import { createInterface } from 'node:readline/promises';

async function confirmed(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).finally(() => terminal.close());
  return /^y(es)?$/i.test(answer.trim());
}

/** For a step that can cost data and that no script takes by habit: with no terminal to ask on, it needs `--yes`. */
export async function requireConsent(question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) throw new Error(`${question} If so, add --yes.`);
  if (!(await confirmed(question))) throw new Error('Nothing was changed.');
}

/** For a deletion that scripts make by habit: only a terminal is asked. */
export async function confirmDeletion(question: string, yes: boolean | undefined): Promise<void> {
  if (!yes && process.stdin.isTTY && !(await confirmed(question))) throw new Error('Nothing was deleted.');
}
