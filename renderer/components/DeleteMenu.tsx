import { Menu } from '@mantine/core';
import { IconTrash } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.ts';
import { confirm } from './confirm.tsx';
import { MenuReason, MoreMenu } from './MoreMenu.tsx';

interface DeleteMenuProps {
  verb?: 'Delete' | 'Remove';
  noun: string;
  name: string;
  /** What is lost. */
  message: string;
  /** Why it cannot be deleted now. */
  obstacle?: string;
  onDelete: () => Promise<unknown>;
}

/** The menu of a row whose one action is its deletion, which asks first. */
export function DeleteMenu({ verb = 'Delete', noun, name, message, obstacle, onDelete }: DeleteMenuProps): ReactNode {
  const deletion = useAction(onDelete, { failure: `Could not ${verb.toLowerCase()} ${name}` });
  const ask = (): void =>
    confirm({
      title: `${verb} the ${noun} ${name}?`,
      message,
      action: `${verb} ${noun}`,
      danger: true,
      onConfirm: () => deletion.run(),
    });
  return (
    <MoreMenu label={`Actions for ${name}`}>
      <Menu.Item
        c={obstacle ? undefined : 'var(--mantine-color-red-text)'}
        leftSection={<IconTrash size={16} />}
        disabled={Boolean(obstacle)}
        onClick={ask}
      >
        {verb}…
      </Menu.Item>
      <MenuReason why={obstacle} />
    </MoreMenu>
  );
}
