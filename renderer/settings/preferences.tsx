import type { Settings } from '../../shared/settings';
import { Button } from '../ui/button';
import { Field } from '../ui/field';
import { Failure } from '../ui/notice';
import { Section } from '../ui/screen';
import { useSettingsForm } from './use-settings-form';

/** A number is held as it is typed. */
type Edits = Pick<Settings, 'reviewer' | 'notifications' | 'keepPrompts'> &
  Record<'approvalMinutes' | 'tokenDays', string>;

function changesOf({ approvalMinutes, tokenDays, ...rest }: Partial<Edits>): Partial<Settings> {
  return {
    ...rest,
    ...(approvalMinutes && { approvalMinutes: Number(approvalMinutes) }),
    ...(tokenDays && { tokenDays: Number(tokenDays) }),
  };
}

export function Preferences({ settings }: { settings: Settings }) {
  const { stored, edits, edit, save, saved } = useSettingsForm(settings, changesOf);
  const shown = { ...stored, ...edits };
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
          value={shown.reviewer}
          onChange={({ target }) => edit({ reviewer: target.value })}
        />
        <Field
          label="Minutes a request waits"
          hint="After that it is refused. Up to 480."
          type="number"
          required
          min={1}
          max={480}
          value={shown.approvalMinutes}
          onChange={({ target }) => edit({ approvalMinutes: target.value })}
        />
        <Field
          label="Days a new token lasts"
          hint="For agents that connect over HTTP. Up to 365."
          type="number"
          required
          min={1}
          max={365}
          value={shown.tokenDays}
          onChange={({ target }) => edit({ tokenDays: target.value })}
        />
        <Field
          label="Desktop notifications"
          hint="They never take the focus."
          type="checkbox"
          checked={shown.notifications}
          onChange={({ target }) => edit({ notifications: target.checked })}
        />
        <Field
          label="Keep prompts"
          hint="Your prompts and the agents’ last replies are shown, masked, with each session. Turning this off erases them."
          type="checkbox"
          checked={shown.keepPrompts}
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
