import { ChevronDown, ChevronRight, FoldVertical, UnfoldVertical } from 'lucide-react';
import { type ReactNode, type RefObject, useEffect, useRef, useState } from 'react';
import type { Reply } from '../../shared/console/contract';
import type { ChangeSet, FileDiff, Work } from '../../shared/console/history';
import type { Block } from '../../shared/preview';
import { watch } from '../console/store';
import { Badge } from '../ui/badge';
import { BlockView } from '../ui/blocks';
import { Button } from '../ui/button';
import { ChangeBadge, DiffLines, LineTotals } from '../ui/diff';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';

/** A file starts folded if more of its lines have changed. */
const MOST_LINES_OPEN = 500;
const LINE_PX = 20;
/** A hunk's heading, and the context above and below it. */
const LINES_AROUND = 7;

interface FileSectionProps {
  id: string;
  file: FileDiff;
  work?: Work;
  /** Absent where files cannot be chosen. */
  chosen?: boolean;
  onChoose: (chosen: boolean) => void;
}

export function FileSection({ id, file, work, chosen, onChoose }: FileSectionProps) {
  const { path, change, added, removed, generated, blocks } = file;
  const [open, setOpen] = useState(!generated && added + removed <= MOST_LINES_OPEN);
  const [whole, setWhole] = useState(false);
  return (
    <section id={id} className="file-section" role="group" aria-label={path}>
      <header className="line">
        <Button
          variant="quiet"
          icon={open ? ChevronDown : ChevronRight}
          aria-label="Show the diff"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        />
        {chosen !== undefined && (
          <input
            type="checkbox"
            aria-label={`Choose ${path}`}
            checked={chosen}
            onChange={({ target }) => onChoose(target.checked)}
          />
        )}
        <code className="grow">
          <SafeText text={path} />
        </code>
        {generated && <Badge>generated</Badge>}
        {added + removed > 0 && <LineTotals added={added} removed={removed} />}
        <ChangeBadge change={change} />
        {work && open && change === 'modified' && added + removed > 0 && (
          <Button
            variant="quiet"
            icon={whole ? FoldVertical : UnfoldVertical}
            aria-label="Show the whole file"
            title={whole ? 'Show only the changes' : 'Show the whole file'}
            aria-pressed={whole}
            onClick={() => setWhole(!whole)}
          />
        )}
      </header>
      {open && (
        <WhenNear guess={Math.min(added + removed + LINES_AROUND, MOST_LINES_OPEN) * LINE_PX}>
          {(standIn) =>
            work && (whole || !blocks) ? (
              <FetchedDiff work={work} file={file} whole={whole} standIn={standIn} />
            ) : (
              <FileBlocks blocks={blocks} />
            )
          }
        </WhenNear>
      )}
    </section>
  );
}

/** Far from the view, an empty box of the same height stands in for its content. */
function WhenNear({ guess, children }: { guess: number; children: (standIn: ReactNode) => ReactNode }) {
  const box = useRef<HTMLDivElement>(null);
  const { near, height = guess } = useNearness(box);
  const standIn = <div style={{ height }} aria-busy />;
  return <div ref={box}>{near ? children(standIn) : standIn}</div>;
}

function useNearness(box: RefObject<HTMLElement | null>) {
  const [state, setState] = useState<{ near: boolean; height?: number }>({ near: false });
  useEffect(() => {
    const element = box.current;
    if (!element) return undefined;
    const observer = new IntersectionObserver(
      (entries) =>
        setState({
          near: entries.at(-1)?.isIntersecting ?? false,
          height: element.getBoundingClientRect().height,
        }),
      { root: element.closest('.scroller'), rootMargin: '100% 0px' },
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [box]);
  return state;
}

/** A file with a version is fetched again only when that changes, and its old diff stays until then. */
function FetchedDiff(props: { work: Work; file: FileDiff; whole: boolean; standIn: ReactNode }) {
  const { work, file, whole, standIn } = props;
  const { trace, session, since, root } = work;
  const { path, version } = file;
  const [reply, setReply] = useState<Reply<ChangeSet | null>>();
  useEffect(() => {
    const diffs = whole ? 'whole' : 'hunks';
    return watch('changes', { trace, session, since, root, paths: [path], diffs }, !version, setReply);
  }, [trace, session, since, root, path, version, whole]);
  if (!reply) return standIn;
  if (!reply.ok) return <Failure of={{ error: reply.message }} />;
  return <FileBlocks blocks={reply.value?.files.find((other) => other.path === path)?.blocks} />;
}

function FileBlocks({ blocks = [] }: { blocks?: Block[] }) {
  if (blocks.length === 0) return <p className="file-facts muted">There are no lines to show.</p>;
  return blocks.map((block, index) =>
    block.kind === 'diff' ? (
      <DiffLines key={index} {...block} />
    ) : (
      <div key={index} className="file-facts">
        <BlockView block={block} />
      </div>
    ),
  );
}
