import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { ConfirmButton } from '../ui/confirm-button';
import { SafeText } from '../ui/safe-text';

interface RowProps {
  name: string;
  /** What follows from removing it. */
  loss: string;
  onReplace: () => void;
  onRemove: () => Promise<unknown>;
  children: ReactNode;
}

export function ConnectionRow({ name, loss, onReplace, onRemove, children }: RowProps) {
  return (
    <div className="panel-row connection" role="group" aria-label={name}>
      <div className="grow">
        <strong>
          <SafeText text={name} />
        </strong>
        {children}
      </div>
      <div className="cluster">
        <Button onClick={onReplace}>Replace</Button>
        <ConfirmButton label="Remove" question={`Remove ${name}?`} onConfirm={onRemove}>
          {loss}
        </ConfirmButton>
      </div>
    </div>
  );
}
