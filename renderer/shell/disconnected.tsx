import { KeyRound, Unplug } from 'lucide-react';
import { useConsole } from '../console/store';
import { EmptyState } from '../ui/empty-state';

const LOCKED = {
  'link-used': 'This link has been used or has expired',
  'signed-out': 'This tab is not signed in',
};

/** Stands in for the whole interface while there is nothing to show in it. */
export function Disconnected() {
  const connection = useConsole((state) => state.connection);
  const failure = useConsole((state) => state.failure);
  return (
    <main className="disconnected">
      {connection === 'link-used' || connection === 'signed-out' ? (
        <EmptyState icon={KeyRound} title={LOCKED[connection]}>
          Each link opens the console once. Press Enter in the terminal for a new link, and paste it here.
        </EmptyState>
      ) : (
        (connection === 'lost' || failure) && (
          <EmptyState icon={Unplug} title="Reins is not answering">
            {failure ?? 'Check that it is still running. This page keeps trying.'}
          </EmptyState>
        )
      )}
    </main>
  );
}
