import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function EmptyState({ icon: Icon, title, actions, children }: EmptyStateProps) {
  return (
    <div className="empty">
      <span className="tile">
        <Icon />
      </span>
      <h2>{title}</h2>
      <p className="muted">{children}</p>
      {actions && <div className="cluster">{actions}</div>}
    </div>
  );
}
