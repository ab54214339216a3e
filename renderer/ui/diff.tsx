import { FileDiff } from 'lucide-react';
import { useMemo } from 'react';
import type { Block } from '../../shared/preview';
import { Badge, type Tone } from './badge';
import { type DiffRow, readDiff } from './diff-rows';
import { Folded } from './folded';
import { SafeText } from './safe-text';
import type { Range } from './text-parts';

type DiffBlock = Extract<Block, { kind: 'diff' }>;

const TONES: Record<DiffBlock['change'], Tone> = { created: 'good', modified: 'neutral', deleted: 'bad' };
const SIGNS: Partial<Record<DiffRow['kind'], string>> = { added: '+', removed: '−' };

export function ChangeBadge({ change }: Pick<DiffBlock, 'change'>) {
  return <Badge tone={TONES[change]}>{change}</Badge>;
}

export function Diff({ path, change, patch }: DiffBlock) {
  const { added, removed } = useMemo(() => readDiff(patch, { start: 0, end: 0 }), [patch]);
  return (
    <figure className="block">
      <figcaption>
        <FileDiff />
        <code className="grow">
          <SafeText text={path} />
        </code>
        <span className="text-good">+{added}</span>
        <span className="text-bad">−{removed}</span>
        <ChangeBadge change={change} />
      </figcaption>
      <Folded text={patch}>{(part) => <Rows patch={patch} part={part} />}</Folded>
    </figure>
  );
}

function Rows({ patch, part }: { patch: string; part: Range }) {
  const { rows } = useMemo(() => readDiff(patch, part), [patch, part]);
  if (rows.length === 0) return <p className="folded-text muted">No lines differ.</p>;
  return (
    <div className="diff">
      {rows.map(({ kind, before, after, text }, index) => (
        <div key={index} className={`diff-row ${kind}`}>
          <span className="gutter">{before}</span>
          <span className="gutter">{after}</span>
          <span className="sign">{SIGNS[kind]}</span>
          <SafeText text={text} multiline />
        </div>
      ))}
    </div>
  );
}
