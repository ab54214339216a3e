import { Check, CircleDot, Clock, MessageCircleQuestion } from 'lucide-react';
import type { SessionSummary } from '../../shared/console/session-page';
import { count } from '../../shared/count';
import { useConsole } from '../console/store';
import { Badge } from '../ui/badge';
import { SafeText } from '../ui/safe-text';
import { Time } from '../ui/time';

export function SessionState({ session: { id, state, waiting } }: { session: SessionSummary }) {
  const asks = useConsole(({ cards }) => cards?.some((card) => card.sessionId === id));
  if (!state) return null;
  if (state !== 'open') return <Badge>{state === 'ended' ? 'Ended' : 'Ended by a person'}</Badge>;
  if (asks)
    return (
      <Badge tone="warn" icon={Clock}>
        Waiting for approval
      </Badge>
    );
  if (waiting?.for === 'answer')
    return (
      <Badge tone="warn" icon={MessageCircleQuestion}>
        Needs you
      </Badge>
    );
  if (waiting)
    return (
      <Badge tone="good" icon={Check}>
        Turn finished
      </Badge>
    );
  return (
    <Badge tone="accent" icon={CircleDot}>
      Live
    </Badge>
  );
}

/** One line of who worked where, and how much. */
export function SessionFacts({ session }: { session: SessionSummary }) {
  const { title, name, person, deviceName, workspace, model, turns, actions, denied, lastActiveAt } = session;
  const facts = [
    title && name,
    deviceName && `${person} on ${deviceName}`,
    workspace,
    model,
    turns > 0 && count(turns, 'turn'),
    count(actions, 'action'),
    denied > 0 && `${denied.toLocaleString('en')} denied`,
  ];
  return (
    <p className="muted">
      <SafeText text={facts.filter(Boolean).join(' · ')} /> · <Time at={lastActiveAt} />
    </p>
  );
}
