import { Pause, Play } from 'lucide-react';
import type { ScreenName } from '../../shared/console/address';
import { goTo, useAddress } from '../console/navigation';
import { useConsole } from '../console/store';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Failure } from '../ui/notice';
import logo from './logo.svg?no-inline';
import { SCREENS } from './screens';

export function Sidebar({ paused, pending }: { paused: boolean; pending: number }) {
  const screen = useAddress((address) => address.screen);
  const worktrees = useConsole((state) => state.worktrees) ?? [];
  const screens = SCREENS.filter(({ name }) => name !== 'worktrees' || worktrees.length > 0);
  const waiting: Partial<Record<ScreenName, number>> = {
    approvals: pending,
    worktrees: worktrees.filter(({ state }) => state === 'sealed').length,
  };
  const toggle = useAction(() => call('setPaused', { paused: !paused }));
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
            aria-current={name === screen ? 'page' : undefined}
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
      <Failure of={toggle} />
      <Button
        variant={paused ? 'primary' : 'plain'}
        icon={paused ? Play : Pause}
        busy={toggle.busy}
        onClick={() => toggle.run()}
      >
        <span className="sidebar-label">{paused ? 'Resume all agents' : 'Pause all agents'}</span>
      </Button>
    </header>
  );
}
