import { Undo2 } from 'lucide-react';
import { type ComponentProps, useState } from 'react';
import type { Work } from '../../shared/console/history';
import { mayCall } from '../console/store';
import { Button } from '../ui/button';
import { RollbackDialog } from './rollback-dialog';

interface RollbackButtonProps extends Pick<
  ComponentProps<typeof Button>,
  'variant' | 'disabled' | 'aria-label'
> {
  work: Work;
  label?: string;
}

/** Opens the preview of taking some work back. Nothing changes until the person confirms it there. */
export function RollbackButton({ work, label, ...look }: RollbackButtonProps) {
  const [open, setOpen] = useState(false);
  if (!mayCall('undo')) return null;
  const verb = work.trace === undefined ? 'Roll back' : 'Undo';
  return (
    <>
      <Button icon={Undo2} {...look} onClick={() => setOpen(true)}>
        {label ?? `${verb}…`}
      </Button>
      {open && <RollbackDialog work={work} verb={verb} onClose={() => setOpen(false)} />}
    </>
  );
}
