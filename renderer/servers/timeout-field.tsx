import { Field } from '../ui/field';

interface Editable {
  value: string;
  onChange: (value: string) => void;
}

export function TimeoutField({ value, onChange }: Editable) {
  return (
    <Field
      label="Seconds that a call may take"
      type="number"
      min={1}
      max={86_400}
      required
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
