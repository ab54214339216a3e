import { useId } from 'react';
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

export function LinesField({
  label,
  example,
  value,
  onChange,
}: Editable & { label: string; example: string }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <textarea
        id={id}
        className="code"
        rows={3}
        spellCheck={false}
        placeholder={example}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </div>
  );
}
