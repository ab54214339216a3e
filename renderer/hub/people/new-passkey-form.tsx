import { KeyRound } from 'lucide-react';
import { useState } from 'react';
import type { Passkey } from '../../../shared/team/passkey';
import { useAction } from '../../console/use-action';
import { Button } from '../../ui/button';
import { Field } from '../../ui/field';
import { Form } from '../../ui/form';
import { Failure } from '../../ui/notice';
import { createPasskey, defaultLabel } from '../passkeys';

interface NewPasskeyProps {
  name: string;
  /** The ids of the person's passkeys. */
  existing: string[];
  onMade: (passkey: Passkey) => Promise<void>;
}

export function NewPasskeyForm({ name, existing, onMade }: NewPasskeyProps) {
  const [label, setLabel] = useState(defaultLabel);
  const [made, setMade] = useState<Passkey>();
  const make = useAction(async () => {
    // If the hub does not answer, another try must not leave a second passkey on the device.
    const passkey = made ?? (await createPasskey(name, existing));
    setMade(passkey);
    await onMade({ ...passkey, label: label.trim() || passkey.label });
  });
  return (
    <Form onSubmit={make.run}>
      <Field
        label="Name of the passkey"
        hint="It tells this one from your others. A passkey signs you in, and signs each of your decisions."
        maxLength={100}
        value={label}
        onChange={({ target }) => setLabel(target.value)}
      />
      <Failure of={make} />
      <Button type="submit" variant="primary" icon={KeyRound} busy={make.busy}>
        Create a passkey
      </Button>
    </Form>
  );
}
