import type { RuleView } from '../../shared/console/rules';
import type { RuleDraft } from '../../shared/console/workbench';
import { Dialog } from '../ui/dialog';
import { ClaudeImport } from './claude-import';
import { RuleForm } from './rule-form';
import { RuleRow } from './rule-row';
import { SaveEdit } from './save-edit';
import { TextEditor } from './text-editor';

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
  if (editing.kind === 'add')
    return (
      <RuleForm
        initial={editing.rule}
        editOf={(rule) => ({ kind: 'add', rules: [rule] })}
        onSaved={onClose}
      />
    );
  const target = { base: editing.base, id: editing.rule.id, line: editing.rule.line };
  return editing.kind === 'change' ? (
    <RuleForm
      initial={editing.rule}
      editOf={(rule) => ({ kind: 'change', ...target, rule })}
      onSaved={onClose}
    />
  ) : (
    <SaveEdit label="Remove" edit={{ kind: 'remove', ...target }} onSaved={onClose}>
      <ul className="panel">
        <RuleRow rule={editing.rule} />
      </ul>
    </SaveEdit>
  );
}
