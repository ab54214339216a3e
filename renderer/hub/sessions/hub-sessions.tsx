import '../../sessions/sessions.css';
import { Bot } from 'lucide-react';
import { useAddress } from '../../console/navigation';
import { SessionPage } from '../../session-page/session-page';
import { SessionList } from '../../sessions/session-list';
import { EmptyState } from '../../ui/empty-state';
import { Link } from '../../ui/link';
import { Screen } from '../../ui/screen';

export function HubSessions() {
  const id = useAddress(({ item }) => item);
  if (id) return <SessionPage key={id} id={id} />;
  const devices = (
    <Link className="button" to={{ screen: 'devices' }}>
      See the devices
    </Link>
  );
  return (
    <Screen title="Sessions">
      <SessionList atFirst={25}>
        <EmptyState icon={Bot} title="No sessions yet" actions={devices}>
          An agent’s session is listed here once its device has sent a record of it.
        </EmptyState>
      </SessionList>
    </Screen>
  );
}
