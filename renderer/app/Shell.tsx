import { Alert, Button, Loader, useMantineColorScheme } from '@mantine/core';
import { ModalsProvider } from '@mantine/modals';
import { Outlet, useRouter } from '@tanstack/react-router';
import { useEffect, useRef, type ReactNode } from 'react';
import { useEventStream } from '../api/event-stream.ts';
import { desktop } from '../lib/desktop.ts';
import { recoverFocus } from '../lib/focus.ts';
import classes from './Shell.module.css';
import { useDesktopCommands, useShortcuts } from './shortcuts.tsx';
import { Sidebar } from './Sidebar.tsx';
import { TokenScreen } from './TokenScreen.tsx';

/** Keeps the title bar and native dialogs in the page's theme. */
function useNativeTheme(): void {
  const { colorScheme } = useMantineColorScheme();
  useEffect(() => void desktop?.setTheme(colorScheme === 'auto' ? 'system' : colorScheme), [colorScheme]);
}

export function Shell(): ReactNode {
  const connection = useEventStream();
  const main = useRef<HTMLElement>(null);
  useShortcuts();
  useDesktopCommands();
  useNativeTheme();
  // The link that led to a screen has left with the one before.
  const router = useRouter();
  useEffect(
    () => router.subscribe('onRendered', ({ fromLocation }) => fromLocation && recoverFocus(main.current)),
    [router],
  );

  if (connection === 'unauthorized') return <TokenScreen />;
  return (
    <ModalsProvider>
      <div className={classes.shell}>
        <Button className={classes.skip} onClick={() => main.current?.focus()}>
          Skip to content
        </Button>
        <Sidebar />
        <main ref={main} className={classes.main} tabIndex={-1}>
          {connection === 'lost' && (
            <Alert color="red" radius={0} icon={<Loader size={16} color="red" />}>
              The emulator does not answer, so this screen may be out of date. Reconnecting…
            </Alert>
          )}
          <Outlet />
        </main>
      </div>
    </ModalsProvider>
  );
}
