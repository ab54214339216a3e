import { useQuery } from '../console/use-query';
import { SelectField } from '../ui/field';

const UNCHOSEN = 'unchosen';

interface WorkspaceFieldProps {
  label: string;
  /** A root, or empty for every workspace. Undefined until the person has chosen. */
  value?: string;
  onChange: (root: string) => void;
}

export function WorkspaceField({ label, value, onChange }: WorkspaceFieldProps) {
  const trusted = useQuery('workspaces', {}).data ?? [];
  const roots = new Set(['', ...trusted.map(({ root }) => root), value ?? '']);
  const options = [...roots].map((root) => ({ value: root, label: root || 'Every workspace' }));
  if (value === undefined) options.unshift({ value: UNCHOSEN, label: 'Choose…' });
  return <SelectField label={label} value={value ?? UNCHOSEN} options={options} onChange={onChange} />;
}
