import './blocks.css';
import { SquareTerminal } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import { count } from '../../shared/count';
import type { Block } from '../../shared/preview';
import { Diff } from './diff';
import { Fact, Facts } from './facts';
import { FoldedText } from './folded';
import { Markdown } from './markdown';
import { Notice } from './notice';
import { SafeText } from './safe-text';
import { splitIntoParts } from './text-parts';

export function Blocks({ blocks }: { blocks: Block[] }) {
  return (
    <div className="stack">
      {blocks.map((block, index) => (
        <BlockView key={index} block={block} />
      ))}
    </div>
  );
}

export function BlockView({ block }: { block: Block }): ReactElement {
  switch (block.kind) {
    case 'diff':
      return <Diff {...block} />;
    case 'code':
      return <Code {...block} />;
    case 'facts':
      return (
        <Facts>
          {block.rows.map(([label, value], index) => (
            <Fact key={index} label={<SafeText text={label} />}>
              <FoldedText text={value} />
            </Fact>
          ))}
        </Facts>
      );
    case 'markdown':
      return <Markdown text={block.text} />;
    case 'warning':
      return (
        <Notice tone="warn">
          <FoldedText text={block.text} />
        </Notice>
      );
  }
}

/** The count of lines gives away a tail that blank lines have pushed out of sight. */
function Code({ label, text }: { label: string; text: string }) {
  const { lines } = useMemo(() => splitIntoParts(text), [text]);
  return (
    <figure className="block">
      <figcaption>
        <SquareTerminal />
        <span className="grow">
          <SafeText text={label} />
        </span>
        {lines !== 1 && <span className="muted">{count(lines, 'line')}</span>}
      </figcaption>
      <div className="code">
        <FoldedText text={text} />
      </div>
    </figure>
  );
}
