import { useEffect, useRef, useState } from 'react';
import { recoverFocus } from '../lib/focus.ts';
import { keep, useKept, type Kept } from '../lib/kept.ts';
import { notifyError } from '../lib/notify.ts';

/** How the latest run went. */
interface Run<Reply, Input> {
  pending: boolean;
  done?: boolean;
  input?: Input;
  reply?: Reply;
  error?: Error;
}

export interface Action<Reply = unknown, Input = void> extends Run<Reply, Input> {
  /** Does nothing while a run is pending. The work goes on if the screen is left. */
  run: (input: Input) => void;
  /** Forgets how the latest run ended. */
  reset: () => void;
}

interface ActionOptions {
  /** Heads the notification of a failure. Without it, the screen must show `error` itself. */
  failure?: string;
  /** Actions with one key share their state, and it outlives their screens. */
  key?: string;
  /** Follows a success, unless the screen has been left. */
  onDone?: () => void;
}

const IDLE = { pending: false };
const shared = new Map<string, Kept<Run<unknown, unknown>>>();

function sharedRun(key: string): Kept<Run<unknown, unknown>> {
  const kept = shared.get(key) ?? keep<Run<unknown, unknown>>(IDLE);
  shared.set(key, kept);
  return kept;
}

/** A request can end between the clicks of a double click. The second would repeat it, or hit what took the button's place. */
function ignoreRestOfClick(): void {
  function onClick(event: MouseEvent): void {
    if (event.detail <= 1) return window.removeEventListener('click', onClick, true);
    event.preventDefault();
    event.stopPropagation();
  }
  window.addEventListener('click', onClick, true);
}

/** The one way in which a screen does what the user asked for. */
export function useAction<Reply, Input = void>(
  perform: (input: Input) => Promise<Reply>,
  { failure, key, onDone }: ActionOptions = {},
): Action<Reply, Input> {
  const [own] = useState(() => keep<Run<unknown, unknown>>(IDLE));
  const latest = (key === undefined ? own : sharedRun(key)) as Kept<Run<Reply, Input>>;
  const shown = useRef(false);
  useEffect(() => {
    shown.current = true;
    return () => void (shown.current = false);
  }, []);
  const current = useKept(latest);
  // Its button is disabled while it is pending.
  const pressed = useRef<Element>(null);
  useEffect(() => {
    if (current.pending) return;
    recoverFocus(pressed.current);
    pressed.current = null;
  }, [current]);

  async function carryOut(input: Input): Promise<void> {
    latest.set({ pending: true, input });
    try {
      latest.set({ pending: false, input, done: true, reply: await perform(input) });
    } catch (cause) {
      latest.set({ pending: false, input, error: cause instanceof Error ? cause : new Error(String(cause)) });
      if (failure) notifyError(failure, cause);
      return;
    }
    if (shown.current) onDone?.();
  }

  return {
    ...current,
    run(input) {
      if (latest.get().pending) return;
      ignoreRestOfClick();
      pressed.current = document.activeElement;
      void carryOut(input);
    },
    reset() {
      if (!latest.get().pending) latest.set(IDLE);
    },
  };
}
