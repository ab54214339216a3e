import type { Answers, FormField } from '../../shared/console/approvals';
import { Field, SelectField } from '../ui/field';

/** What has been entered so far, by the field's name. A number is still text here. */
export type Entered = Partial<Answers>;

const valueOf = ({ name, initial }: FormField, entered: Entered = {}) =>
  Object.hasOwn(entered, name) ? entered[name] : initial;

/** A field that was left empty is left out. */
export function answersOf(fields: FormField[], entered: Entered | undefined): Answers {
  const pairs = fields.flatMap((field): [string, Answers[string]][] => {
    const value = valueOf(field, entered) ?? (field.kind === 'yes-no' ? false : '');
    return value === '' ? [] : [[field.name, field.kind === 'number' ? Number(value) : value]];
  });
  return Object.fromEntries(pairs);
}

export function CardForm({
  fields,
  entered,
  onChange,
}: {
  fields: FormField[];
  entered?: Entered;
  onChange: (entered: Entered) => void;
}) {
  return (
    <div className="stack" role="group" aria-label="Your answers">
      {fields.map((field) => (
        <Question
          key={field.name}
          field={field}
          value={valueOf(field, entered)}
          onChange={(value) => onChange({ ...entered, [field.name]: value })}
        />
      ))}
    </div>
  );
}

function Question({
  field,
  value = '',
  onChange,
}: {
  field: FormField;
  value?: Answers[string];
  onChange: (value: Answers[string]) => void;
}) {
  const { kind, hint, options = [], required } = field;
  const label = required || kind === 'yes-no' ? field.label : `${field.label} (optional)`;
  const chosen = Array.isArray(value) ? value : [];
  switch (kind) {
    case 'yes-no':
      return (
        <Field
          type="checkbox"
          {...{ label, hint }}
          checked={value === true}
          onChange={({ target }) => onChange(target.checked)}
        />
      );
    case 'one':
      return (
        <SelectField
          label={label}
          value={String(value)}
          options={[{ value: '', label: hint ?? 'Choose one' }, ...options]}
          onChange={onChange}
        />
      );
    case 'several':
      return (
        <div role="group" aria-label={label}>
          <strong>{label}</strong> <span className="muted">{hint}</span>
          {options.map((option) => (
            <Field
              key={option.value}
              type="checkbox"
              label={option.label}
              checked={chosen.includes(option.value)}
              onChange={({ target }) =>
                onChange(
                  target.checked
                    ? [...chosen, option.value]
                    : chosen.filter((other) => other !== option.value),
                )
              }
            />
          ))}
        </div>
      );
    default:
      return (
        <Field
          type={kind}
          step="any"
          {...{ label, hint }}
          value={String(value)}
          onChange={({ target }) => onChange(target.value)}
        />
      );
  }
}
