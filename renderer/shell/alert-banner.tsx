import { X } from 'lucide-react';
import type { Alert } from '../../shared/console/app';
import { mayCall } from '../console/store';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import type { ScreenLink } from './sidebar';

export function AlertBanner({ id, message, to, advisory, screens }: Alert & { screens: ScreenLink[] }) {
  const dismiss = useAction(() => call('dismissAlert', { id }));
  const screen = screens.find(({ name }) => name === to?.screen);
  const place = to?.item && screen?.itemLabel ? screen.itemLabel : screen?.label;
  return (
    <Notice
      tone={advisory ? 'warn' : 'bad'}
      action={
        advisory &&
        mayCall('dismissAlert') && (
          <Button variant="quiet" icon={X} aria-label="Dismiss" onClick={() => dismiss.run()} />
        )
      }
    >
      <SafeText text={message} multiline /> {to && <Link to={to}>Open {place}</Link>}
    </Notice>
  );
}
