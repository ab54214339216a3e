import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { count } from '../../shared/count';
import { Button } from './button';
import { SafeText } from './safe-text';
import { type Range, splitIntoParts } from './text-parts';

const NOTHING: Range = { start: 0, end: 0 };

/** Shows long text one part at a time, and says above it how much there is. */
export function Folded({ text, children }: { text: string; children: (part: Range) => ReactNode }) {
  const { parts, lines } = useMemo(() => splitIntoParts(text), [text]);
  const [wanted, show] = useState(0);
  const last = parts.length - 1;
  const index = Math.min(wanted, last);
  return (
    <>
      {last > 0 && (
        <div className="fold tone-warn" data-repeats>
          <span className="grow">
            <strong>
              Part {index + 1} of {parts.length}.
            </strong>{' '}
            {count(lines, 'line')} and {count(text.length, 'character')} in all.
          </span>
          <Button variant="quiet" icon={ChevronFirst} aria-label="First part" onClick={() => show(0)} />
          <Button
            variant="quiet"
            icon={ChevronLeft}
            aria-label="Previous part"
            onClick={() => show(Math.max(index - 1, 0))}
          />
          <Button
            variant="quiet"
            icon={ChevronRight}
            aria-label="Next part"
            onClick={() => show(index + 1)}
          />
          <Button variant="quiet" icon={ChevronLast} aria-label="Last part" onClick={() => show(last)} />
        </div>
      )}
      {children(parts[index] ?? NOTHING)}
    </>
  );
}

export function FoldedText({ text }: { text: string }) {
  return (
    <Folded text={text}>
      {({ start, end }) => (
        <div className="folded-text">
          <SafeText text={text.slice(start, end)} multiline />
        </div>
      )}
    </Folded>
  );
}
