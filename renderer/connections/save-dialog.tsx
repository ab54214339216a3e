import type { ReactNode } from 'react';
import { useAction } from '../console/use-action';
import { Dialog } from '../ui/dialog';
import { Form, FormEnd } from '../ui/form';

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
        <FormEnd action={save} onCancel={onClose}>
          {replaces ? 'Save and replace' : 'Save'}
        </FormEnd>
      </Form>
    </Dialog>
  );
}
