import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './badge';
import { Button } from './button';
import { SafeText } from './safe-text';

const ICONS = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export function Notice({ tone, action, children }: { tone: Tone; action?: ReactNode; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice tone-${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}

/** The error of a query or an action, if it has one. A query can be tried again. */
export function Failure({ of: { error, retry } }: { of: { error?: string; retry?: () => void } }) {
  return (
    error && (
      <Notice tone="bad" action={retry && <Button onClick={retry}>Try again</Button>}>
        <SafeText text={error} multiline />
      </Notice>
    )
  );
}
