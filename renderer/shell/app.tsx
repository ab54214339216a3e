import './shell.css';
import { useAddress } from '../console/navigation';
import { useConsole } from '../console/store';
import { ConnectDialog } from '../sessions/connect-dialog';
import { Done } from '../ui/done';
import { AgentMessages } from './agent-messages';
import { Banners } from './banners';
import { Disconnected } from './disconnected';
import { PauseButton } from './pause-button';
import { ScreenBoundary } from './screen-boundary';
import { SCREENS } from './screens';
import { Sidebar } from './sidebar';

export function App() {
  const status = useConsole((state) => state.status);
  const screen = useAddress((address) => address.screen);
  const connection = useConsole((state) => state.connection);
  const connectingAgent = useConsole((state) => state.connectingAgent);
  const worktrees = useConsole((state) => state.worktrees) ?? [];

  if (!status || connection === 'link-used' || connection === 'signed-out') return <Disconnected />;
  return (
    <div className="shell">
      <Sidebar
        screens={SCREENS.filter(({ name }) => name !== 'worktrees' || worktrees.length > 0)}
        current={screen}
        counts={{ worktrees: worktrees.filter(({ state }) => state === 'sealed').length }}
      >
        <PauseButton paused={status.paused} />
      </Sidebar>
      <main>
        <Banners status={status} />
        <ScreenBoundary key={screen}>
          {SCREENS.map(({ name, View }) => name === screen && <View key={name} status={status} />)}
        </ScreenBoundary>
      </main>
      <AgentMessages />
      <Done />
      {connectingAgent && <ConnectDialog status={status} />}
    </div>
  );
}
