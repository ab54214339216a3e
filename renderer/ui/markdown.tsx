import './markdown.css';
import { FileText } from 'lucide-react';
import { createElement, type ReactNode, useMemo, useState } from 'react';
import { Folded, FoldedText } from './folded';
import { type Piece, readMarkdown } from './markdown-tree';
import { SafeText } from './safe-text';

export function Markdown({ text }: { text: string }) {
  const [asSource, setAsSource] = useState(false);
  return (
    <figure className="block">
      <figcaption>
        <FileText />
        <span className="grow">Markdown</span>
        <label className="line">
          <input type="checkbox" checked={asSource} onChange={({ target }) => setAsSource(target.checked)} />
          Show the source
        </label>
      </figcaption>
      {asSource ? (
        <div className="code">
          <FoldedText text={text} />
        </div>
      ) : (
        <Folded text={text}>{({ start, end }) => <Rendered text={text.slice(start, end)} />}</Folded>
      )}
    </figure>
  );
}

function Rendered({ text }: { text: string }) {
  const content = useMemo(() => readMarkdown(text).map(render), [text]);
  return <div className="markdown">{content}</div>;
}

function render(piece: Piece, key: number): ReactNode {
  if (typeof piece === 'string') return piece && <SafeText key={key} text={piece} multiline />;
  if ('checked' in piece) {
    const label = piece.checked ? 'Done' : 'To do';
    return <input key={key} type="checkbox" aria-label={label} checked={piece.checked} disabled />;
  }
  return createElement(piece.tag, { key }, ...piece.children.map(render));
}
