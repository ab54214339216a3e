import './diff.css';
import { FileDiff } from 'lucide-react';
import { Fragment, useMemo, useState } from 'react';
import { count } from '../../shared/count';
import type { Block } from '../../shared/preview';
import { Badge, type Tone } from './badge';
import { Button } from './button';
import { type DiffRow, isAllCrLf, readDiff } from './diff-rows';
import type { Span } from './diff-spans';
import { Folded } from './folded';
import { SafeText, withMarks } from './safe-text';
import type { Range } from './text-parts';
import { useDiffSpans } from './use-diff-spans';

type DiffBlock = Extract<Block, { kind: 'diff' }>;

const TONES: Record<DiffBlock['change'], Tone> = { created: 'good', modified: 'neutral', deleted: 'bad' };
const SIGNS: Partial<Record<DiffRow['kind'], string>> = { added: '+', removed: '−' };

export function ChangeBadge({ change }: Pick<DiffBlock, 'change'>) {
  return <Badge tone={TONES[change]}>{change}</Badge>;
}

export function LineCounts({ patch }: Pick<DiffBlock, 'patch'>) {
  return <LineTotals {...useMemo(() => readDiff(patch, { start: 0, end: 0 }), [patch])} />;
}

export function LineTotals({ added, removed }: { added: number; removed: number }) {
  return (
    <>
      <span className="text-good">+{added}</span> <span className="text-bad">−{removed}</span>
    </>
  );
}

/** A `closed` one lays out no lines until it is asked to. */
export function Diff({ path, change, patch, closed = false }: DiffBlock & { closed?: boolean }) {
  const [opened, setOpened] = useState(false);
  return (
    <figure className="block">
      <figcaption>
        <FileDiff />
        <code className="grow">
          <SafeText text={path} />
        </code>
        <LineCounts patch={patch} />
        <ChangeBadge change={change} />
      </figcaption>
      {closed && !opened ? (
        <div className="fold tone-warn">
          <span className="grow">
            <strong>Folded.</strong> {count(patch.length, 'character')} in all.
          </span>
          <Button variant="quiet" onClick={() => setOpened(true)}>
            Show the diff
          </Button>
        </div>
      ) : (
        <DiffLines path={path} patch={patch} />
      )}
    </figure>
  );
}

/** The lines of a patch, with their syntax coloured and their changed words marked. */
export function DiffLines({ path, patch }: Pick<DiffBlock, 'path' | 'patch'>) {
  return <Folded text={patch}>{(part) => <Rows path={path} patch={patch} part={part} />}</Folded>;
}

function Rows({ path, patch, part }: { path: string; patch: string; part: Range }) {
  const crLf = useMemo(() => isAllCrLf(patch), [patch]);
  const rows = useMemo(() => {
    const read = readDiff(patch, part).rows;
    if (!crLf) return read;
    const note: DiffRow = { kind: 'note', text: 'These lines end with CR LF.' };
    return [...read.map((row) => ({ ...row, text: row.text.replace(/\r$/, '') })), note];
  }, [patch, part, crLf]);
  const spans = useDiffSpans(path, rows);
  if (rows.length === 0) return <p className="folded-text muted">No lines differ.</p>;
  return (
    <div className="diff">
      {rows.map(({ kind, before, after, text }, index) => (
        <div key={index} className={`diff-row ${kind}`}>
          <span className="gutter">{before}</span>
          <span className="gutter">{after}</span>
          <span className="sign">{SIGNS[kind]}</span>
          <span className="safe-text">
            {spans?.[index]?.map((span) => piece(text, span)) ?? withMarks(text, true)}
          </span>
        </div>
      ))}
    </div>
  );
}

function piece(text: string, { start, end, syntax, changed }: Span) {
  const Tag = changed ? 'mark' : syntax ? 'span' : Fragment;
  return (
    <Tag key={start} {...(syntax && { 'data-syntax': syntax })}>
      {withMarks(text.slice(start, end), true)}
    </Tag>
  );
}
