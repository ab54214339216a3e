import type { LucideIcon } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { ScreenName } from '../../shared/console/address';
import { goTo } from '../console/navigation';
import { useConsole } from '../console/store';
import logo from './logo.svg?no-inline';

export interface ScreenLink {
  name: ScreenName;
  label: string;
  /** What a link calls one of its items. */
  itemLabel?: string;
  icon: LucideIcon;
  /** The item to open again when the person comes back through the sidebar. */
  lastItem?: () => string | undefined;
}

interface SidebarProps {
  screens: ScreenLink[];
  current?: ScreenName;
  /** How much waits on screens other than Approvals. */
  counts?: Partial<Record<ScreenName, number>>;
  children?: ReactNode;
}

export function Sidebar({ screens, current, counts, children }: SidebarProps) {
  const pending = useConsole((state) => state.cards?.length ?? 0);
  const waiting = { ...counts, approvals: pending };
  useEffect(() => {
    document.title = pending > 0 ? `(${pending}) Reins` : 'Reins';
  }, [pending]);
  return (
    <header className="sidebar">
      <div className="brand">
        <img src={logo} alt="" width={22} height={22} />
        <span className="sidebar-label">Reins</span>
      </div>
      <nav aria-label="Screens">
        {screens.map(({ name, label, icon: Icon, lastItem }) => (
          <button
            key={name}
            type="button"
            aria-current={name === current ? 'page' : undefined}
            onClick={() => goTo({ screen: name, item: lastItem?.() })}
          >
            <Icon />
            <span className="sidebar-label grow">{label}</span>
            {Boolean(waiting[name]) && <span className="pending-count">{waiting[name]}</span>}
          </button>
        ))}
      </nav>
      <span className="visually-hidden" role="status">
        {pending > 0 && `${pending} waiting for a decision`}
      </span>
      {children}
    </header>
  );
}
