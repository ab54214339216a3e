import { useQuery } from '../console/use-query';
import { SelectField } from '../ui/field';

interface WorkspaceFieldProps {
  label: string;
  /** A root, or empty for every workspace. */
  value: string;
  onChange: (root: string) => void;
}

export function WorkspaceField({ label, value, onChange }: WorkspaceFieldProps) {
  const trusted = useQuery('workspaces', {}, 'sessions').data ?? [];
  const roots = new Set(['', ...trusted.map(({ root }) => root), value]);
  const options = [...roots].map((root) => ({ value: root, label: root || 'Every workspace' }));
  return <SelectField label={label} value={value} options={options} onChange={onChange} />;
}
