import type { ComponentProps } from 'react';
import { goTo } from '../console/navigation';
import { useConsole } from '../console/store';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Link } from '../ui/link';
import { Failure, Notice } from '../ui/notice';

/** Starts the demo afresh, and goes to where its first request will arrive. */
export function StartDemo(button: ComponentProps<typeof Button>) {
  const start = useAction(() => call('startDemo', {}).then(() => goTo({ screen: 'approvals' })));
  return (
    <>
      <Button {...button} busy={start.busy} onClick={() => start.run()} />
      <Failure of={start} />
    </>
  );
}

/** On the page of the demo's session, says what to try next. */
export function DemoNotice({ session }: { session: string }) {
  const isDemo = useConsole(({ status }) => status?.demoSession === session);
  const end = useAction(() => call('endDemo', {}).then(() => goTo({ screen: 'approvals' })));
  if (!isDemo) return null;
  const buttons = (
    <div className="cluster">
      <StartDemo>Run the demo again</StartDemo>
      <Button busy={end.busy} onClick={() => end.run()}>
        End the demo
      </Button>
    </div>
  );
  return (
    <>
      <Notice tone="accent" action={buttons}>
        <strong>This is all that the demo agent did.</strong> Look at its changes, then roll them back. After
        that, you can <Link to={{ screen: 'sessions' }}>try it on a web page</Link>.
      </Notice>
      <Failure of={end} />
    </>
  );
}
