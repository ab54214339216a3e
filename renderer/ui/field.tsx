import { type ComponentProps, useId } from 'react';

export function Field({ label, hint, ...input }: { label: string; hint?: string } & ComponentProps<'input'>) {
  const id = useId();
  return (
    <div className={input.type === 'checkbox' ? 'field checkbox' : 'field'}>
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        aria-describedby={hint && `${id}-hint`}
        autoComplete="off"
        spellCheck={false}
        {...input}
      />
      {hint && (
        <p id={`${id}-hint`} className="muted">
          {hint}
        </p>
      )}
    </div>
  );
}

type LinesFieldProps = { label: string; onChange: (text: string) => void } & Omit<
  ComponentProps<'textarea'>,
  'onChange'
>;

/** A few lines of code or settings. */
export function LinesField({ label, onChange, ...area }: LinesFieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <textarea
        id={id}
        className="code"
        rows={3}
        spellCheck={false}
        onChange={({ target }) => onChange(target.value)}
        {...area}
      />
    </div>
  );
}

interface SelectProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly { value: Value; label: string }[];
  onChange: (value: Value) => void;
  title?: string;
  id?: string;
  required?: boolean;
}

export function Select<Value extends string>({ label, options, onChange, ...rest }: SelectProps<Value>) {
  return (
    <select
      aria-label={label}
      onChange={({ target }) => {
        const chosen = options[target.selectedIndex];
        if (chosen) onChange(chosen.value);
      }}
      {...rest}
    >
      {options.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </select>
  );
}

export function SelectField<Value extends string>(select: SelectProps<Value>) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{select.label}</label>
      <Select id={id} {...select} />
    </div>
  );
}
