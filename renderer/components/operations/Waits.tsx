import type { ReactNode } from 'react';
import { plural } from '../../../core/gke/wording.ts';
import type { Wait } from '../../../core/protocol/views.ts';
import { capitalised } from '../../lib/format.ts';
import { Deadline } from '../Deadline.tsx';

const MOST_SHOWN = 2;

/** What holds an operation up, and what happens when. */
export function Waits({ waits }: { waits: Wait[] }): ReactNode {
  return (
    <>
      {waits.slice(0, MOST_SHOWN).map(({ id, cause, outcome, until }) => (
        <div key={id}>
          {cause}. {capitalised(outcome)} <Deadline time={until} />.
        </div>
      ))}
      {waits.length > MOST_SHOWN && <div>And {plural(waits.length - MOST_SHOWN, 'more node')} likewise.</div>}
    </>
  );
}
