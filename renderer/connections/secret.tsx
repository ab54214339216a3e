import { useConsole } from '../console/store';
import { Field } from '../ui/field';

const useKeychain = () => useConsole((state) => state.status?.keyStorage === 'keychain');

export function SecretState({ noun, of }: { noun: string; of: { hasSecret: boolean; variable: string } }) {
  const keychain = useKeychain();
  return (
    <p className="muted">
      {of.hasSecret ? `The ${noun} is set, and never shown.` : `No ${noun} is set.`}
      {!keychain && (
        <>
          {' '}
          With no keychain, it lasts for this run or comes from <code>{of.variable}</code>.
        </>
      )}
    </p>
  );
}

interface SecretFieldProps {
  label: string;
  hint: string;
  value: string;
  onChange: (value: string) => void;
}

/** Its value lives in the state of the dialog alone, and goes when that does (G7). */
export function SecretField({ label, hint, value, onChange }: SecretFieldProps) {
  const kept = useKeychain()
    ? 'It goes to the keychain.'
    : 'With no keychain, it lasts for this run. To keep it, set the variable that is shown once this is saved.';
  return (
    <Field
      label={label}
      hint={`${hint} ${kept}`}
      type="password"
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
