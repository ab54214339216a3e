import { useState } from 'react';
import type { Settings } from '../../shared/settings';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Field } from '../ui/field';
import { Failure } from '../ui/notice';
import { Section } from '../ui/screen';

export function Preferences({ settings }: { settings: Settings }) {
  const [edits, setEdits] = useState<Partial<Settings>>({});
  const [saved, setSaved] = useState(false);
  const save = useAction(() => call('updateSettings', edits).then(() => setSaved(true)));

  function edit(change: Partial<Settings>) {
    setEdits({ ...edits, ...change });
    setSaved(false);
  }

  return (
    <Section title="Preferences">
      <form
        className="panel preferences"
        onSubmit={(event) => {
          event.preventDefault();
          save.run();
        }}
      >
        <Field
          label="Reviewer name"
          hint="Recorded with each of your decisions."
          required
          maxLength={100}
          defaultValue={settings.reviewer}
          onChange={({ target }) => edit({ reviewer: target.value })}
        />
        <Field
          label="Minutes a request waits"
          hint="After that it is refused. Up to 480."
          type="number"
          required
          min={1}
          max={480}
          defaultValue={settings.approvalMinutes}
          onChange={({ target }) => edit({ approvalMinutes: target.valueAsNumber })}
        />
        <Field
          label="Days a new token lasts"
          hint="For agents that connect over HTTP. Up to 365."
          type="number"
          required
          min={1}
          max={365}
          defaultValue={settings.tokenDays}
          onChange={({ target }) => edit({ tokenDays: target.valueAsNumber })}
        />
        <Field
          label="Desktop notifications"
          hint="They never take the focus."
          type="checkbox"
          defaultChecked={settings.notifications}
          onChange={({ target }) => edit({ notifications: target.checked })}
        />
        <Field
          label="Keep prompts"
          hint="Your prompts and the agents’ last replies are shown, masked, with each session. Turning this off erases them."
          type="checkbox"
          defaultChecked={settings.keepPrompts}
          onChange={({ target }) => edit({ keepPrompts: target.checked })}
        />
        <div className="panel-row">
          <span className="grow text-good" role="status">
            {saved && 'Saved.'}
          </span>
          <Button type="submit" variant="primary" busy={save.busy}>
            Save
          </Button>
        </div>
      </form>
      <Failure of={save} />
    </Section>
  );
}
