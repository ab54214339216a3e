import type { SessionView } from '../../shared/console/sessions';
import { count } from '../../shared/count';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';

/** It cannot be dismissed: it goes when the last session leaves that mode. */
export function BypassWarning() {
  const { data: agents = [] } = useQuery('agents', {});
  const bypasses = ({ mode }: SessionView) => mode === 'bypassPermissions';
  const affected = agents.filter((agent) => agent.sessions.some(bypasses));
  const sessions = affected.flatMap((agent) => agent.sessions.filter(bypasses));
  const end = useAction(async () => {
    for (const { id } of sessions) await call('setSessionMode', { id, mode: 'manual' });
  });
  if (affected.length === 0) return null;
  return (
    <>
      <Notice tone="bad" action={<Button onClick={() => end.run()}>Switch to manual</Button>}>
        <strong>Permissions are bypassed</strong> for{' '}
        <SafeText text={affected.map(({ name }) => name).join(', ')} /> ({count(sessions.length, 'session')}).
        Edits and commands run without asking you.
      </Notice>
      <Failure of={end} />
    </>
  );
}
