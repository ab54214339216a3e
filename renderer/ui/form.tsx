import type { KeyboardEvent, ReactNode } from 'react';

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
