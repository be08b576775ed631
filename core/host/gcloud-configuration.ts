import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ID } from '../gke/names.ts';

const PREFIX = 'shell-';
const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

function withProject(settings: string, project: string): string {
  const others = settings.replace(/^project *[=:].*\n?/gm, '');
  const core = `[core]\nproject = ${project}`;
  return /^\[core\]/m.test(others) ? others.replace(/^\[core\]/m, core) : `${core}\n${others}`;
}

/**
 * Makes a gcloud configuration for one shell, and returns its name. The project is set there because a variable would
 * win over `gcloud config set project`. The other settings are those of the configuration that changed last.
 */
export function newGcloudConfiguration(dataDir: string, project: string, now: number): string {
  if (!PROJECT_ID.test(project)) throw new Error(`${JSON.stringify(project)} is not a project's ID.`);
  const folder = join(dataDir, 'gcloud', 'configurations');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const earlier = readdirSync(folder)
    .filter((file) => file.startsWith('config_'))
    .map((file) => ({ file, changed: statSync(join(folder, file), { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.changed - a.changed);
  const [latest, ...older] = earlier;
  const name = PREFIX + randomBytes(4).toString('hex');
  const settings = latest ? readFileSync(join(folder, latest.file), 'utf8') : '';
  writeFileSync(join(folder, `config_${name}`), withProject(settings, project));
  for (const { file, changed } of older) {
    if (file.startsWith(`config_${PREFIX}`) && now - changed > KEPT_MS) rmSync(join(folder, file), { force: true });
  }
  return name;
}
