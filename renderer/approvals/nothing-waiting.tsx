import { CheckCheck, Play, Plug } from 'lucide-react';
import { setConnectingAgent, showScreen } from '../console/store';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { DemoHint } from '../demo/demo-hint';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { Failure } from '../ui/notice';

export function NothingWaiting() {
  const agents = useQuery('agents', {});
  if (!agents.data) return <Failure of={agents} />;
  if (agents.data.length === 0) return <FirstRun />;
  return (
    <>
      <EmptyState
        icon={CheckCheck}
        title="Nothing is waiting"
        actions={
          <>
            <Button onClick={() => showScreen('traces')}>See what has run</Button>
            <Button onClick={() => setConnectingAgent(true)}>Connect an agent</Button>
          </>
        }
      >
        When an agent needs your decision, its request appears here.
      </EmptyState>
      <DemoHint />
    </>
  );
}

function FirstRun() {
  const demo = useAction(() => call('startDemo', {}));
  return (
    <div className="first-run">
      <h2>See what your agents will do, before they do it</h2>
      <p className="muted">
        Reins shows you each edit and command, runs it once if you agree, and keeps the record.
      </p>
      <div className="first-run-choices">
        <div className="first-run-choice">
          <span className="tile">
            <Play />
          </span>
          <h3>Take a first look</h3>
          <p className="muted grow">
            A scripted agent does a small task in a temporary folder, and asks you as it goes. It needs no
            model and no account.
          </p>
          <Button variant="primary" busy={demo.busy} onClick={() => demo.run()}>
            Try the demo
          </Button>
        </div>
        <div className="first-run-choice">
          <span className="tile">
            <Plug />
          </span>
          <h3>Bring your own agent</h3>
          <p className="muted grow">
            Choose a folder, then Claude Code, Codex, Gemini CLI, Cursor or any MCP client. You see the change
            to its settings first.
          </p>
          <Button onClick={() => setConnectingAgent(true)}>Connect an agent</Button>
        </div>
      </div>
      <Failure of={demo} />
    </div>
  );
}
