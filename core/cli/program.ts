import { Command } from 'commander';
import { messageOf } from '../gke/errors.ts';
import { VERSION } from '../host/version.ts';
import { register as ca } from './commands/ca.ts';
import { register as check } from './commands/check.ts';
import { register as checkpoints } from './commands/checkpoints.ts';
import { register as clusters } from './commands/clusters.ts';
import { register as completion } from './commands/completion.ts';
import { register as config } from './commands/config.ts';
import { register as create } from './commands/create.ts';
import { register as remove } from './commands/delete.ts';
import { register as disks } from './commands/disks.ts';
import { register as doctor } from './commands/doctor.ts';
import { register as env } from './commands/env.ts';
import { register as exportCode } from './commands/export.ts';
import { register as images } from './commands/images.ts';
import { register as kubeconfig } from './commands/kubeconfig.ts';
import { register as machine } from './commands/machine.ts';
import { register as drills } from './commands/drills.ts';
import { register as operations } from './commands/operations.ts';
import { register as prune } from './commands/prune.ts';
import { register as runCommand } from './commands/run.ts';
import { register as sample } from './commands/sample.ts';
import { register as serve } from './commands/serve.ts';
import { register as stockout } from './commands/stockout.ts';
import { register as wait } from './commands/wait.ts';

/** The help lists commands in this order, under what people come to do. */
const TASKS: Record<string, ((program: Command) => void)[]> = {
  'Get started:': [sample, create, doctor],
  'Work with clusters:': [clusters, remove, disks, kubeconfig, operations],
  'Develop against a cluster:': [images, checkpoints, machine, ca],
  'Use gcloud, Terraform and CI:': [serve, wait, env, runCommand],
  'Prepare for GKE:': [check, exportCode],
  'Rehearse failures:': [drills, stockout],
  'Look after Drydock:': [config, prune, completion],
};

export function createProgram(): Command {
  const program = new Command('drydock').description('GKE-like clusters on your own machine').version(VERSION);
  // Every command has options, so saying so in the list only narrows the descriptions.
  program.configureHelp({
    subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`.trim(),
  });
  for (const [task, commands] of Object.entries(TASKS)) {
    program.commandsGroup(task);
    for (const register of commands) register(program);
  }
  return program.helpCommand('help [command]', 'show the options of a command');
}

export async function run(argv: string[]): Promise<void> {
  // A reader such as `head` may leave before the output ends, which changes no exit code.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  try {
    await createProgram().parseAsync(argv);
  } catch (error) {
    console.error(`drydock: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
