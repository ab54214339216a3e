import { type ReactNode, useState } from 'react';
import { useAction } from '../console/use-action';
import { Button } from './button';
import { Dialog } from './dialog';
import { Failure } from './notice';

interface ConfirmButtonProps {
  label: string;
  question: string;
  onConfirm: () => Promise<unknown>;
  /** What will follow. */
  children: ReactNode;
}

/** A button for what cannot be undone. */
export function ConfirmButton({ label, question, onConfirm, children }: ConfirmButtonProps) {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const confirm = useAction(() => onConfirm().then(close));
  return (
    <>
      <Button onClick={() => setAsking(true)}>{label}</Button>
      {asking && (
        <Dialog title={question} onClose={close}>
          <p>{children}</p>
          <Failure of={confirm} />
          <div className="cluster end">
            <Button onClick={close}>Cancel</Button>
            <Button variant="danger" busy={confirm.busy} onClick={() => confirm.run()}>
              {label}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
