import { useDeferredValue, useState } from 'react';
import { count } from '../../shared/count';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Badge } from '../ui/badge';
import { Field } from '../ui/field';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { RuleRow } from './rule-row';
import { SaveEdit } from './save-edit';
import { WorkspaceField } from './workspace-field';

export function ClaudeImport({ onSaved }: { onSaved: () => void }) {
  const [text, setText] = useState('');
  // There is no default, since one project's allows must not spread to all by accident.
  const [workspace, setWorkspace] = useState<string>();
  const read = useAction(async (file?: File) => file && setText(await file.text()));
  const settled = useDeferredValue(text);
  return (
    <>
      <Field
        type="file"
        accept=".json,.jsonc"
        label="Settings file"
        hint="~/.claude/settings.json, or a project’s .claude/settings.json. You can also paste it below."
        onChange={({ target }) => read.run(target.files?.[0])}
      />
      <Failure of={read} />
      <textarea
        className="code"
        aria-label="Settings JSON"
        rows={4}
        spellCheck={false}
        placeholder='{ "permissions": { "allow": ["Bash(npm test:*)"] } }'
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <WorkspaceField label="These settings are for" value={workspace} onChange={setWorkspace} />
      {settled.trim() && workspace === undefined && (
        <p className="muted">Choose where they hold to see the rules.</p>
      )}
      {settled.trim() && workspace !== undefined && (
        <Translated text={settled} workspace={workspace || undefined} onSaved={onSaved} />
      )}
    </>
  );
}

function Translated({ onSaved, ...settings }: { text: string; workspace?: string; onSaved: () => void }) {
  const translation = useQuery('translateClaudeSettings', settings);
  if (!translation.data) return <Failure of={translation} />;
  const { rules, skipped } = translation.data;
  return (
    <>
      {skipped.length > 0 && (
        <>
          <h3>Not carried over ({skipped.length})</h3>
          <ul className="panel rule-results" aria-label="Not carried over" tabIndex={0}>
            {skipped.map(({ list, entry, reason }, index) => (
              <li key={index} className="panel-row rule">
                <Badge>
                  <SafeText text={list} />
                </Badge>
                <div className="grow">
                  <code>
                    <SafeText text={entry} />
                  </code>
                  <p className="muted">
                    <SafeText text={reason} />
                  </p>
                </div>
              </li>
            ))}
          </ul>
        </>
      )}
      <h3>{count(rules.length, 'rule')} to add</h3>
      {rules.length > 0 && (
        <>
          <ul className="panel rule-results" aria-label="Rules to add" tabIndex={0}>
            {rules.map((rule, index) => (
              <RuleRow key={index} rule={rule} />
            ))}
          </ul>
          <SaveEdit label="Import" edit={{ kind: 'add', rules }} onSaved={onSaved} />
        </>
      )}
    </>
  );
}
