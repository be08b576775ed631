import { notifications } from '@mantine/notifications';
import { messageOf } from '../../core/gke/errors.ts';

export function notifyError(title: string, error: unknown): void {
  notifications.show({ title, message: messageOf(error), color: 'red', autoClose: 15_000 });
}

export function notifyDone(message: string): void {
  notifications.show({ message, color: 'green' });
}

/** Stays until it is closed, since the user has to act on it elsewhere. */
export function notifyNotice(notice: string | undefined, cluster?: string): void {
  if (!notice) return;
  notifications.show({
    id: [cluster, notice].join(),
    title: cluster && `Cluster ${cluster}`,
    message: notice,
    color: 'yellow',
    autoClose: false,
  });
}
