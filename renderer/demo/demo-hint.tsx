import { ExternalLink } from 'lucide-react';
import { useConsole } from '../console/store';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Failure, Notice } from '../ui/notice';

const LABEL = 'Open the Todo page';

/** Shown while the demo's Todo app is running. */
export function DemoHint() {
  const status = useConsole((state) => state.status);
  const open = useAction(() => call('openDemoPage', {}));
  if (!status?.demoUrl) return null;
  const opener =
    status.channel === 'desktop' ? (
      <Button icon={ExternalLink} busy={open.busy} onClick={() => open.run()}>
        {LABEL}
      </Button>
    ) : (
      <a className="button" href={status.demoUrl} target="_blank" rel="noreferrer">
        <ExternalLink />
        {LABEL}
      </a>
    );
  return (
    <>
      <Notice tone="accent" action={opener}>
        <strong>Try it on a web page.</strong> Sign in to the Todo demo and get a pairing code. In Sessions,
        choose “Pair a page”, enter the code and pick the agent <strong>demo</strong>.
      </Notice>
      <Failure of={open} />
    </>
  );
}
