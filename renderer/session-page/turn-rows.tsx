import { Bot, ChevronDown, ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { clip } from '../../shared/clip';
import type { Work } from '../../shared/console/history';
import type { SessionAction, TurnView } from '../../shared/console/session-page';
import { count } from '../../shared/count';
import { RollbackButton } from '../history/rollback-button';
import { Button } from '../ui/button';
import { formatDuration } from '../ui/format';
import { SafeText } from '../ui/safe-text';
import { Time } from '../ui/time';

const FOLDED = { lines: 6, characters: 600 };

interface PromptRowProps {
  work: Work;
  turn: TurnView;
  actions: SessionAction[];
  open: boolean;
  onToggle: () => void;
}

export function PromptRow({ work, turn, actions, open, onToggle }: PromptRowProps) {
  const { number, prompt, model, startedAt } = turn;
  const denied = actions.filter(({ status }) => status === 'denied').length;
  const firstChange = actions.find(({ changed, from }) => changed && from !== 'person');
  return (
    <div className="turn" role="group" aria-label={`Turn ${number}`}>
      <div className="cluster">
        <Button
          variant="quiet"
          icon={open ? ChevronDown : ChevronRight}
          aria-label="Show its actions"
          aria-expanded={open}
          onClick={onToggle}
        />
        <h3>Turn {number}</h3>
        <span className="grow muted">
          <Time at={startedAt} /> · {count(actions.length, 'action')}
          {denied > 0 && ` · ${denied} denied`}
          {model && <SafeText text={` · ${model}`} />}
        </span>
        {firstChange && (
          <RollbackButton
            variant="quiet"
            work={{ ...work, since: startedAt }}
            label="Roll back to before this…"
          />
        )}
      </div>
      {prompt && <Words text={prompt} />}
    </div>
  );
}

export function EndRow({ turn: { startedAt, endedAt = startedAt, reply } }: { turn: TurnView }) {
  return (
    <div className="turn-end">
      <p className="line muted">
        <Bot />
        The agent finished after {formatDuration(endedAt - startedAt)}
        {reply ? ', and said:' : '.'}
      </p>
      {reply && <Words text={reply} />}
    </div>
  );
}

function Words({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  const lines = text.replaceAll('\r\n', '\n').split('\n');
  const [all, start] = [lines.join('\n'), clip(lines.slice(0, FOLDED.lines).join('\n'), FOLDED.characters)];
  return (
    <blockquote className="words">
      <SafeText text={whole ? all : start} multiline prose />
      {start !== all && (
        <Button variant="quiet" onClick={() => setWhole(!whole)}>
          {whole ? 'Show less' : `Show all ${count(text.length, 'character')}`}
        </Button>
      )}
    </blockquote>
  );
}
