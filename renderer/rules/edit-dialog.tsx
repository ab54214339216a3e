import { useState } from 'react';
import type { RuleView } from '../../shared/console/rules';
import type { RuleDraft } from '../../shared/console/workbench';
import { Dialog } from '../ui/dialog';
import { ClaudeImport } from './claude-import';
import { RuleForm } from './rule-form';
import { RuleRow } from './rule-row';
import { SaveEdit } from './save-edit';

/** `base` is the file's digest when the dialog opened. */
export type Editing =
  | { kind: 'add'; rule?: RuleDraft }
  | { kind: 'change' | 'remove'; rule: RuleView; base: string }
  | { kind: 'text'; text: string; base: string }
  | { kind: 'import' };

const TITLES: Record<Editing['kind'], string> = {
  add: 'Add a rule',
  change: 'Change a rule',
  remove: 'Remove this rule?',
  text: 'Edit policy.yaml',
  import: 'Import from Claude Code',
};

const STARTER = `rules:
  # - effect: deny
  #   action: tool/file/*
  #   where: { path: "infra/prod/**" }
  #   why: Production is changed by hand.
`;

interface Props {
  editing: Editing;
  onClose: () => void;
}

export function EditDialog(props: Props) {
  return (
    <Dialog title={TITLES[props.editing.kind]} onClose={props.onClose}>
      <Editor {...props} />
    </Dialog>
  );
}

function Editor({ editing, onClose }: Props) {
  if (editing.kind === 'import') return <ClaudeImport onSaved={onClose} />;
  if (editing.kind === 'text') return <TextEditor {...editing} onSaved={onClose} />;
  if (editing.kind === 'add') {
    return (
      <RuleForm initial={editing.rule}>
        {(rule) => <SaveEdit edit={{ kind: 'add', rules: [rule] }} onSaved={onClose} />}
      </RuleForm>
    );
  }
  const target = { base: editing.base, id: editing.rule.id, line: editing.rule.line };
  return editing.kind === 'change' ? (
    <RuleForm initial={editing.rule}>
      {(rule) => <SaveEdit edit={{ kind: 'change', ...target, rule }} onSaved={onClose} />}
    </RuleForm>
  ) : (
    <>
      <ul className="panel">
        <RuleRow rule={editing.rule} />
      </ul>
      <SaveEdit label="Remove" edit={{ kind: 'remove', ...target }} onSaved={onClose} />
    </>
  );
}

function TextEditor({ text: loaded, base, onSaved }: { text: string; base: string; onSaved: () => void }) {
  const [text, setText] = useState(loaded.replace(/^\uFEFF/, '') || STARTER);
  return (
    <>
      <textarea
        className="code rule-text"
        aria-label="Policy text"
        rows={16}
        wrap="off"
        spellCheck={false}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <SaveEdit edit={{ kind: 'text', base, text }} onSaved={onSaved} />
    </>
  );
}
