import type { Card } from '../../shared/console/approvals';
import { Fact, Facts } from '../ui/facts';
import { SafeText } from '../ui/safe-text';

/** A prompt that is longer than this is folded, so that it does not push the change out of sight. */
const SHORT_PROMPT = 160;

/** What the request is for, as far as anyone has said. */
export function CardWhy({ card: { description, prompt, sentBy, remote } }: { card: Card }) {
  if (!description && !prompt && !sentBy) return undefined;
  return (
    <Facts>
      {prompt && (
        <Fact label={remote ? 'Its owner asked' : 'You asked'}>
          <Prompt text={prompt} />
        </Fact>
      )}
      {description && (
        <Fact label="The agent says">
          <q>
            <SafeText text={description} />
          </q>
          <p className="muted agent-words">Its own words, which nothing has checked.</p>
        </Fact>
      )}
      {sentBy && (
        <Fact label="Part of">
          <SafeText text={sentBy} />
        </Fact>
      )}
    </Facts>
  );
}

function Prompt({ text }: { text: string }) {
  if (text.length <= SHORT_PROMPT && !text.includes('\n')) return <SafeText text={text} />;
  return (
    <details className="card-prompt">
      <summary className="truncate">
        <SafeText text={text.slice(0, SHORT_PROMPT).replace(/\s+/g, ' ').toWellFormed()} />
      </summary>
      <SafeText text={text} multiline />
    </details>
  );
}
