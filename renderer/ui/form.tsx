import type { KeyboardEvent, ReactNode } from 'react';
import type { Action } from '../console/use-action';
import { Button } from './button';
import { Failure } from './notice';

/**
 * Enter in a field presses the main button of its form or dialog, as Ctrl+Enter does in a text area. It leaves
 * alone the fields that only tick or choose, where Enter is not the end of an entry.
 */
export function submitOnEnter(event: KeyboardEvent<HTMLElement>): void {
  const { key, target, currentTarget, ctrlKey, metaKey, nativeEvent } = event;
  if (key !== 'Enter' || nativeEvent.isComposing || event.defaultPrevented || !(target instanceof Element))
    return;
  const fields = 'input:not([type=checkbox], [type=radio], [type=file], [type=search])';
  if (!target.matches(ctrlKey || metaKey ? `${fields}, textarea` : fields)) return;
  const button = currentTarget.querySelector(
    currentTarget.matches('form') ? 'button[type=submit]' : 'button.primary:not(form *)',
  );
  if (!(button instanceof HTMLButtonElement)) return;
  event.preventDefault();
  button.click();
}

export function Form({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      className="stack"
      onKeyDown={submitOnEnter}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

/** How a dialog's form ends: why its action failed, Cancel, and the button that submits it, named by `children`. */
export function FormEnd({
  action,
  onCancel,
  children,
}: {
  action: Action;
  onCancel: () => void;
  children: ReactNode;
}) {
  return (
    <>
      <Failure of={action} />
      <div className="cluster end">
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" variant="primary" busy={action.busy}>
          {children}
        </Button>
      </div>
    </>
  );
}
