import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import { sizeText } from '../../gke/wording.ts';
import { familiarName, namesOf, type OwnImages, type Removal, type Removed } from '../../protocol/registry.ts';
import type { AppStatus } from '../../protocol/views.ts';
import { withClient, type Client } from '../client.ts';
import { withDataDir, withOutput, type DataDirOption, type OutputOption } from '../options.ts';
import { print, showProgress, table } from '../print.ts';

type Options = DataDirOption &
  OutputOption & { kubernetes?: string[]; force?: boolean; all?: boolean; allTags?: boolean; printPassword?: boolean };

async function showPulls(client: Client, signal: AbortSignal): Promise<void> {
  for await (const event of client.events(signal)) {
    if (event.type !== 'images') continue;
    const { image, detail, fraction } = event.progress;
    showProgress(`${image}: ${detail}${fraction === undefined ? '' : ` (${Math.round(fraction * 100)}%)`}`);
  }
}

function change(options: Options, done: string, request: (client: Client) => Promise<AppStatus>): Promise<void> {
  return withClient(options, async (client) => {
    const finished = new AbortController();
    // It ends by being aborted, and the request reports any real failure.
    showPulls(client, finished.signal).catch(() => {});
    const { images } = await request(client).finally(() => {
      finished.abort();
      showProgress('');
    });
    print(options, { images }, () => done);
  });
}

function ownTable({ images, archived }: OwnImages): string {
  const rows = [
    ...images.flatMap((image) =>
      namesOf(image).map((name) => [
        familiarName(name),
        image.digest.slice(0, 19),
        sizeText(image.bytes),
        image.pushedAt.replace(/\.\d+/, ''),
      ]),
    ),
    ...archived.map(({ name, bytes }) => [familiarName(name), '-', sizeText(bytes), 'by an earlier release']),
  ];
  if (rows.length === 0) return 'You have loaded and pushed no images of your own.';
  return table(['YOUR IMAGE', 'DIGEST', 'SIZE', 'STORED'], rows);
}

function list(options: Options): Promise<void> {
  return withClient(options, async (client) => {
    const { images, engine } = await client.read('/status');
    if (!engine.reachable) throw new Error(`${engine.problem} ${engine.fix}`);
    const own = await client.read('/images');
    const rows = images.map(({ name, role, present }) => [name, role, present ? 'cached' : 'missing']);
    print(options, { images, own }, () => `${table(['IMAGE', 'ROLE', 'STATE'], rows)}\n\n${ownTable(own)}`);
  });
}

/** A folder is often named as the image that is built from it, so only an ending or a path's start makes a file. */
function isFile(word: string): boolean {
  return /^(\.{0,2}[/\\]|[a-z]:\\)/i.test(word) || (/\.(tar|tar\.gz|tgz)$/.test(word) && !/:[^/\\]*$/.test(word));
}

function load(words: string[], options: Options): Promise<void> {
  return withClient(options, async (client) => {
    const files = words.filter(isFile).map((file) => resolve(file));
    const { images, loaded } = await client.act('/images/load', {
      images: words.filter((word) => !isFile(word)),
      files,
    });
    const lines = loaded.map(({ name, note }) => `Every node can now run ${name}.${note ? ` ${note}` : ''}`);
    print(options, { images, loaded }, () => lines.join('\n'));
  });
}

function remove(options: Options, removals: Removal[]): Promise<void> {
  return withClient(options, async (client) => {
    const all: Removed = { removed: [], freedBytes: 0 };
    for (const removal of removals) {
      const { removed, freedBytes } = await client.act('/images/remove', removal);
      if ('under' in removal && removed.length === 0) throw new Error(`There is no image named ${removal.under}.`);
      all.removed.push(...removed);
      all.freedBytes += freedBytes;
    }
    const lines = [...all.removed.map((name) => `Removed ${name}.`), `Freed ${sizeText(all.freedBytes)}.`];
    print(options, all, () => lines.join('\n'));
  });
}

function removalsOf(names: string[], { all, allTags }: Options): Removal[] {
  if (Boolean(all) === names.length > 0) throw new Error('Name the images to remove, or give --all alone.');
  if (all) return [{ all }];
  return allTags ? names.map((under) => ({ under })) : [{ names }];
}

function login(options: Options): Promise<void> {
  return withClient(options, async (client) => {
    const { address, username, password } = await client.act('/images/login', {});
    if (options.printPassword) return print(options, { address, username, password }, () => password);
    const running = promisify(execFile)('docker', ['login', address, '--username', username, '--password-stdin']);
    running.child.stdin?.on('error', () => undefined).end(password);
    await running.catch(({ stderr }: { stderr?: string }) => {
      throw new Error(
        `\`docker login\` failed: ${stderr?.trim() || 'docker is not on the PATH.'}\n` +
          `Another tool can log in to ${address} as ${username}, with what --print-password prints.`,
      );
    });
    print(options, { address }, () => `Docker can now push to ${address}, and every node pulls from there.`);
  });
}

export function register(program: Command): void {
  const images = program.command('images').description('cache images for offline use, and give local ones to nodes');
  const command = (usage: string, summary: string): Command =>
    withOutput(withDataDir(images.command(usage))).description(summary);
  const versions = [
    '--kubernetes <minor...>',
    'Kubernetes minors such as 1.34 (default: that of the default version)',
  ] as const;

  command('load <image...>', 'give every node, present and future, these images of the engine or of .tar files').action(
    load,
  );
  command('login', 'start the registry, and log Docker in so that it can push there')
    .option('--print-password', 'print the password for another tool instead')
    .action(login);
  command('list', 'show which images of the default version are cached, and your own').action(list);
  command('remove [image...]', 'remove your own images from the registry and the nodes')
    .option('--all-tags', 'remove every image of these names, and below them')
    .option('--all', 'remove them all')
    .action((names: string[], options: Options) => remove(options, removalsOf(names, options)));
  command('prune', 'remove your own images that no tag names any more').action((options: Options) =>
    remove(options, [{ untagged: true }]),
  );
  command('prepare', 'download the k3s, warden, registry and system images')
    .option(...versions)
    .action((options: Options) =>
      change(options, 'The images are cached. Creating and scaling clusters needs no network now.', (client) =>
        client.act('/images/prepare', { minors: options.kubernetes }),
      ),
    );
  command('export <file>', 'write those images to one file')
    .option(...versions)
    .option('--force', 'replace the file if it exists')
    .action((file: string, options: Options) =>
      change(options, `Wrote ${file}.`, (client) =>
        client.act('/images/export', { file: resolve(file), minors: options.kubernetes, force: options.force }),
      ),
    );
  command('import <file>', 'read such a file').action((file: string, options: Options) =>
    change(options, `Imported ${file}.`, (client) => client.act('/images/import', { file: resolve(file) })),
  );
}
