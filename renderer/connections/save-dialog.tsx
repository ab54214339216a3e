import type { ReactNode } from 'react';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Form } from '../ui/form';
import { Failure } from '../ui/notice';

interface SaveDialogProps {
  title: string;
  /** Adding under a name that exists replaces it, so the button says so. */
  replaces: boolean;
  onSave: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

export function SaveDialog({ title, replaces, onSave, onClose, children }: SaveDialogProps) {
  const save = useAction(() => onSave().then(onClose));
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={save.run}>
        {children}
        <Failure of={save} />
        <div className="cluster end">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={save.busy}>
            {replaces ? 'Save and replace' : 'Save'}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
