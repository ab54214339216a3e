import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Button } from './button';
import { submitOnEnter } from './form';

/** A modal that is open while it is rendered. */
export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ReactNode;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    if (dialog.current?.open === false) dialog.current.showModal();
  }, []);
  return (
    <dialog ref={dialog} className="dialog" aria-labelledby={id} onClose={onClose} onKeyDown={submitOnEnter}>
      <header>
        <h2 id={id} className="grow">
          {title}
        </h2>
        <Button variant="quiet" icon={X} aria-label="Close" onClick={() => dialog.current?.close()} />
      </header>
      <div className="stack">{children}</div>
    </dialog>
  );
}
