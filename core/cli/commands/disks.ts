import type { Command } from 'commander';
import { messageOf } from '../../gke/errors.ts';
import { sizeText } from '../../gke/wording.ts';
import { diskStanding, type DiskView, type SnapshotView } from '../../protocol/disks.ts';
import { APP_API } from '../../protocol/routes.ts';
import { withClient, type Client } from '../client.ts';
import { requireConsent } from '../confirm.ts';
import { withDataDir, withOutput, type DataDirOption, type OutputOption } from '../options.ts';
import { print, table } from '../print.ts';

interface Stock {
  disks: DiskView[];
  snapshots: SnapshotView[];
}

async function stockOf(client: Client): Promise<Stock> {
  return {
    disks: await client.request('GET', `${APP_API}/cloud/disks`),
    snapshots: await client.request('GET', `${APP_API}/cloud/snapshots`),
  };
}

const stored = (bytes: number | undefined): string => (bytes === undefined ? '-' : sizeText(bytes));

function describe({ disks, snapshots }: Stock): string {
  const diskRows = disks.map((disk) => {
    const { name, project, zones, sizeGb, storedBytes, madeFor = '-' } = disk;
    return [name, project, zones.join(), `${sizeGb} GiB`, stored(storedBytes), madeFor, diskStanding(disk)];
  });
  const snapshotRows = snapshots.map(({ name, project, sizeGb, storedBytes, disk }) => [
    name,
    project,
    `${sizeGb} GiB`,
    stored(storedBytes),
    disk,
  ]);
  const tables = [
    disks.length > 0 && table(['DISK', 'PROJECT', 'ZONES', 'SIZE', 'STORED', 'MADE FOR', 'STATUS'], diskRows),
    snapshots.length > 0 && table(['SNAPSHOT', 'PROJECT', 'SIZE', 'STORED', 'OF DISK'], snapshotRows),
  ];
  return tables.filter(Boolean).join('\n\n') || 'There are no disks and no snapshots.';
}

function pathOf({ disks, snapshots }: Stock, wanted: string): string {
  const paths = [...disks, ...snapshots].flatMap(({ name, path }) => ([name, path].includes(wanted) ? path : []));
  if (paths.length > 1) throw new Error(`Several are named "${wanted}". Give one of these:\n${paths.join('\n')}`);
  if (!paths[0]) throw new Error(`No disk or snapshot is named "${wanted}".`);
  return paths[0];
}

/** One that cannot be deleted holds up no other. */
function remove(names: string[], options: DataDirOption & { kept?: boolean; yes?: boolean }): Promise<void> {
  if (names.length > 0 === Boolean(options.kept)) throw new Error('Name disks or snapshots, or give --kept.');
  return withClient(options, async (client) => {
    const stock = await stockOf(client);
    const kept = stock.disks.filter(({ cluster, madeIn }) => madeIn && !cluster).map(({ path }) => path);
    const paths = options.kept ? kept : [...new Set(names.map((name) => pathOf(stock, name)))];
    if (paths.length === 0) return console.log('No disk is kept from a deleted cluster.');
    await requireConsent(`Delete for good, with the data: ${paths.join(', ')}?`, options.yes);
    const failures: string[] = [];
    for (const path of paths) {
      await client.request('DELETE', `/compute/v1/${path}`).then(
        () => console.log(`Deleted ${path}.`),
        (error: unknown) => failures.push(messageOf(error)),
      );
    }
    if (failures.length > 0) throw new Error(failures.join('\n'));
  });
}

export function register(program: Command): void {
  const disks = program.command('disks').description('list and delete persistent disks and their snapshots');
  withOutput(withDataDir(disks.command('list')))
    .description("list every project's disks and snapshots, with the room that they take")
    .action((options: DataDirOption & OutputOption) =>
      withClient(options, async (client) => print(options, await stockOf(client), describe)),
    );
  withDataDir(disks.command('delete [names...]'))
    .description('delete disks or snapshots, with their data')
    .option('--kept', 'every disk that is kept from a deleted cluster')
    .option('-y, --yes', 'do not ask')
    .action(remove);
}
