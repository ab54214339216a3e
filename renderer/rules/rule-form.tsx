import { useState } from 'react';
import { ACTION_NAMES, ACTIONS } from '../../shared/actions';
import type { PolicyEdit, RuleDraft } from '../../shared/console/workbench';
import { type Power, POWERS } from '../../shared/part';
import { VERDICTS } from '../../shared/trace';
import { Field, SelectField } from '../ui/field';
import { Notice } from '../ui/notice';
import { Examples } from './examples';
import { ReviewersFields } from './reviewers-fields';
import { SaveEdit } from './save-edit';
import { WorkspaceField } from './workspace-field';

const BLANK: RuleDraft = { effect: 'ask', action: 'tool/exec/shell', where: {} };

/** Each action, after its family: `tool/file/*`. */
const CHOICES = ACTION_NAMES.flatMap((name) => [name.replace(/[^/]+$/, '*'), name]);

const HINTS: Partial<Record<string, string>> = {
  cmd: 'Such as npm test *. Quote it as you would in the shell.',
  path: 'Such as src/**, from the root of the workspace.',
};

/** A power is offered once the rule names one of its fields. */
const POWER_CHOICES: Record<Power, { label: string; fields: string[] }> = {
  secrets: { label: 'It may use secret files without asking', fields: ['cmd', 'path'] },
  unconfined: { label: 'It may run outside the sandbox without asking', fields: ['cmd'] },
};

function fieldsOf(action: string): string[] {
  const [start = ''] = action.split('*');
  const names = ACTION_NAMES.filter((name) => (start === action ? name === action : name.startsWith(start)));
  return [...new Set(names.flatMap((name) => ACTIONS[name].where))];
}

interface RuleFormProps {
  initial?: RuleDraft;
  editOf: (rule: RuleDraft) => PolicyEdit;
  onSaved: () => void;
}

export function RuleForm({ initial = BLANK, editOf, onSaved }: RuleFormProps) {
  const [form, setForm] = useState(initial);
  const set = (change: Partial<RuleDraft>) => setForm({ ...form, ...change });
  const { effect, action, powers = [] } = form;
  const fields = fieldsOf(action);
  const where = Object.fromEntries(
    Object.entries(form.where).filter(([field, pattern]) => fields.includes(field) && pattern.trim()),
  );
  const isOpenEnded = Object.keys(where).length === 0;
  const offered = POWERS.filter(
    (power) => effect === 'allow' && POWER_CHOICES[power].fields.some((field) => field in where),
  );
  const given = offered.filter((power) => powers.includes(power));
  const filled = (text?: string) => (text?.trim() ? text : undefined);
  const lines = (examples?: string[]) => (examples?.some(filled) ? examples.filter(filled) : undefined);
  const rule: RuleDraft = {
    effect,
    action,
    where,
    agent: filled(form.agent),
    workspace: filled(form.workspace),
    powers: given.length > 0 ? given : undefined,
    reviewers:
      effect === 'ask' && form.reviewers
        ? { group: filled(form.reviewers.group)?.trim().toLowerCase(), count: form.reviewers.count }
        : undefined,
    why: filled(form.why),
    match: lines(form.match),
    not_match: lines(form.not_match),
  };

  return (
    <SaveEdit edit={editOf(rule)} onSaved={onSaved}>
      <div className="cluster">
        <SelectField
          label="Effect"
          value={effect}
          options={VERDICTS.map((value) => ({ value, label: value }))}
          onChange={(value) => set({ effect: value })}
        />
        <SelectField
          label="Action"
          value={action}
          options={[...new Set([...CHOICES, '*', initial.action])].map((value) => ({ value, label: value }))}
          onChange={(value) => set({ action: value })}
        />
      </div>
      {fields.map((field) => (
        <Field
          key={field}
          label={`Where ${field} is`}
          hint={HINTS[field]}
          placeholder="Anything"
          value={form.where[field] ?? ''}
          onChange={({ target }) => set({ where: { ...form.where, [field]: target.value } })}
        />
      ))}
      <div className="cluster">
        <Field
          label="Only for agent"
          placeholder="Every agent"
          value={form.agent ?? ''}
          onChange={({ target }) => set({ agent: target.value })}
        />
        <WorkspaceField
          label="Only in"
          value={form.workspace ?? ''}
          onChange={(workspace) => set({ workspace })}
        />
      </div>
      {effect === 'ask' && (
        <ReviewersFields value={form.reviewers} onChange={(reviewers) => set({ reviewers })} />
      )}
      <Field
        label="Why"
        placeholder="Shown with the verdict"
        value={form.why ?? ''}
        onChange={({ target }) => set({ why: target.value })}
      />
      <Examples rule={form} onChange={set} />
      {offered.map((power) => (
        <label key={power} className="line">
          <input
            type="checkbox"
            checked={given.includes(power)}
            onChange={({ target }) =>
              set({ powers: target.checked ? [...given, power] : given.filter((other) => other !== power) })
            }
          />
          {POWER_CHOICES[power].label}
        </label>
      ))}
      {effect === 'allow' && isOpenEnded && (
        <Notice tone="warn">With no pattern, this allows every use of the action.</Notice>
      )}
    </SaveEdit>
  );
}
