import { Alert, Anchor, Button, Tabs, Text } from '@mantine/core';
import { IconAlertCircle } from '@tabler/icons-react';
import { useRef, useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { plural } from '../../../core/gke/wording.ts';
import type { ClusterDetail } from '../../../core/protocol/views.ts';
import { Aside } from './Aside.tsx';
import classes from './Form.module.css';
import { FormContext, type FormState } from './inputs/binding.ts';
import { changeDraft, changePool } from './model/changes.ts';
import { alsoChanged } from './model/describe.ts';
import type { Draft } from './model/draft.ts';
import { FIXED_FIELDS, type SectionName } from './model/fields.ts';
import type { Problem } from './model/problems.ts';
import { Basics } from './sections/Basics.tsx';
import { Features } from './sections/Features.tsx';
import { ModeChoice } from './sections/ModeChoice.tsx';
import { Networking } from './sections/Networking.tsx';
import { Pools } from './sections/Pools.tsx';
import { ProblemCount } from './sections/ProblemCount.tsx';

const SECTIONS: [SectionName, string][] = [
  ['basics', 'Basics'],
  ['pools', 'Node pools'],
  ['networking', 'Networking'],
  ['features', 'Features'],
];

interface ClusterFormProps {
  draft: Draft;
  onChange: (draft: Draft) => void;
  /** The cluster being edited, as the API has it and as a draft. */
  editing?: { detail: ClusterDetail; live: Draft };
  problems: Problem[];
  /** Stands above the fields. */
  notice?: ReactNode;
  /** Stands beside the buttons while nothing is wrong. */
  status?: string;
  onCancel: () => void;
  submit: { label: string; run: () => void; pending?: boolean; disabled?: boolean };
}

/** The fields, their errors, and the cost and code beside them: all that creating and editing share. */
export function ClusterForm(props: ClusterFormProps): ReactNode {
  const { draft, onChange, editing, problems, submit } = props;
  const sheet = useRef<HTMLFormElement>(null);
  const [section, setSection] = useState<SectionName>('basics');
  const [pool, setPool] = useState<string>();
  const [followed, setFollowed] = useState<string>();
  // An empty form is not yet a wrong one.
  const unnamed = problems.find((problem) => draft.name === '' && problem.field === 'name' && !problem.pool);
  const shown = problems.filter((problem) => problem !== unnamed);
  const unplaced = shown.filter(({ field }) => field === undefined);
  const sections = SECTIONS.filter(([name]) => name !== 'pools' || draft.mode === 'standard');

  const form: FormState = {
    draft,
    live: editing?.live,
    problems: shown,
    change(patch) {
      const next = changeDraft(draft, patch, editing ? [...FIXED_FIELDS, 'version'] : []);
      setFollowed(alsoChanged(draft, next, Object.keys(patch)));
      onChange(next);
    },
    changePool(id, patch) {
      setFollowed(undefined);
      onChange(changePool(draft, id, patch));
    },
  };

  function goTo(problem: Problem): void {
    flushSync(() => {
      setSection(problem.section);
      setPool(problem.pool);
    });
    sheet.current?.querySelector<HTMLElement>(problem === unnamed ? 'input' : '[aria-invalid=true]')?.focus();
  }

  function show(name: SectionName): void {
    setSection(name);
    if (sheet.current && sheet.current.getBoundingClientRect().top < 0) sheet.current.scrollIntoView();
  }

  const first = shown[0] ?? unnamed;
  return (
    <FormContext value={form}>
      <div className={classes.layout}>
        <div className={classes.column}>
          {props.notice}
          {unplaced.map(({ message }) => (
            <Alert key={message} color="red" icon={<IconAlertCircle size={18} />}>
              {message}
            </Alert>
          ))}
          <form ref={sheet} className={classes.sheet} aria-label="Cluster" onSubmit={(event) => event.preventDefault()}>
            <Tabs
              keepMounted={false}
              value={sections.some(([name]) => name === section) ? section : 'basics'}
              onChange={(name) => show(name as SectionName)}
            >
              <Tabs.List aria-label="Sections" className={classes.sections}>
                {sections.map(([name, label]) => (
                  <Tabs.Tab
                    key={name}
                    value={name}
                    rightSection={<ProblemCount problems={shown.filter((problem) => problem.section === name)} />}
                  >
                    {label}
                  </Tabs.Tab>
                ))}
              </Tabs.List>
              <Tabs.Panel value="basics">
                {!editing && <ModeChoice />}
                <Basics />
              </Tabs.Panel>
              <Tabs.Panel value="pools">
                <Pools shown={pool} onShow={setPool} />
              </Tabs.Panel>
              <Tabs.Panel value="networking">
                <Networking />
              </Tabs.Panel>
              <Tabs.Panel value="features">
                <Features />
              </Tabs.Panel>
            </Tabs>
            <div className={classes.footer}>
              <Text size="xs" role="note" aria-live="polite" className={classes.followed}>
                {followed}
              </Text>
              <Text component="output" size="sm" c="dimmed" flex={1}>
                {first ? (
                  <Anchor
                    component="button"
                    type="button"
                    inherit
                    c={first === unnamed ? undefined : 'var(--mantine-color-error)'}
                    onClick={() => goTo(first)}
                  >
                    {first === unnamed ? 'Name the cluster' : `Fix ${plural(shown.length, 'problem')}`}
                  </Anchor>
                ) : (
                  props.status
                )}
              </Text>
              <Button variant="default" onClick={props.onCancel}>
                Cancel
              </Button>
              <Button disabled={problems.length > 0 || submit.disabled} loading={submit.pending} onClick={submit.run}>
                {submit.label}
              </Button>
            </div>
          </form>
        </div>
        <Aside draft={draft} {...editing} valid={shown.length === 0} />
      </div>
    </FormContext>
  );
}
