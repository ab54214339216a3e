import type { Feature } from '../../core/features';
import type { Needs } from '../services';
import { showNotification } from './show';

export function startNotifications({
  host,
  changes,
  redactor,
  clock,
}: Needs<'host' | 'changes' | 'redactor' | 'clock'>): Feature {
  const show = ({ agent, text }: { agent: string; text: string }) => {
    host.notify({ title: `Message from the agent ${agent}`, body: `“${text}”`, to: { screen: 'sessions' } });
    changes.send({ type: 'message', agent, text });
  };
  return { actions: { 'notification/show': { reins: showNotification(show, redactor, clock) } } };
}
