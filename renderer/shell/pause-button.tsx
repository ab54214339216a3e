import { Pause, Play } from 'lucide-react';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Failure } from '../ui/notice';

export function PauseButton({ paused }: { paused: boolean }) {
  const toggle = useAction(() => call('setPaused', { paused: !paused }));
  return (
    <>
      <Failure of={toggle} />
      <Button
        variant={paused ? 'primary' : 'plain'}
        icon={paused ? Play : Pause}
        busy={toggle.busy}
        onClick={() => toggle.run()}
      >
        <span className="sidebar-label">{paused ? 'Resume all agents' : 'Pause all agents'}</span>
      </Button>
    </>
  );
}
