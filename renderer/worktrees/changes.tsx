import type { Block } from '../../shared/preview';
import { Badge } from '../ui/badge';
import { BlockView } from '../ui/blocks';
import { ChangeBadge, Diff, LineCounts } from '../ui/diff';
import { count } from '../ui/format';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';

/** In characters. A diff starts folded if it is larger, or once so much is already laid out. */
const OPEN = { each: 12_000, inAll: 120_000 };

/** A binary file has no diff. It comes as facts, the first of which is its path. */
export function ChangedFiles({ blocks }: { blocks: Block[] }) {
  const files = blocks.filter((block) => block.kind === 'diff' || block.kind === 'facts');
  return (
    <Section title={`${count(files.length, 'file')} changed`}>
      <ul className="panel changed-files">
        {files.map((file, index) => (
          <li key={index} className="line">
            <code className="grow">
              <SafeText text={file.kind === 'diff' ? file.path : (file.rows[0]?.[1] ?? '')} />
            </code>
            {file.kind === 'diff' ? (
              <>
                <LineCounts patch={file.patch} />
                <ChangeBadge change={file.change} />
              </>
            ) : (
              <Badge tone="warn">binary</Badge>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Changes({ blocks }: { blocks: Block[] }) {
  const open = openAmong(blocks);
  return (
    <Section title="Changes">
      {blocks.map((block, index) =>
        block.kind === 'diff' ? (
          <Diff key={index} {...block} closed={!open.has(block)} />
        ) : (
          <BlockView key={index} block={block} />
        ),
      )}
    </Section>
  );
}

function openAmong(blocks: Block[]): Set<Block> {
  const open = new Set<Block>();
  let room = OPEN.inAll;
  for (const block of blocks) {
    if (block.kind !== 'diff' || block.patch.length > Math.min(OPEN.each, room)) continue;
    open.add(block);
    room -= block.patch.length;
  }
  return open;
}
