import { readFileSync, readlinkSync } from 'node:fs';
import { ReinsError } from '../../../../shared/errors';
import { createIntent } from '../../../../shared/intent';
import { LIMITS } from '../../../../shared/limits';
import type { Block } from '../../../../shared/preview';
import type { Aside } from '../../../base/aside';
import { randomId } from '../../../base/digest';
import { Pace } from '../../../base/steps';
import { DIFF_BLOCK } from '../../../core/approvals/diff';
import { type Executor, type Run, workspaceOf } from '../../../core/gate/executor';
import type { FileScope } from '../../../core/policy/file-scope';
import type { Session } from '../../../core/sessions/session';
import { statsOf } from '../../../platform/file-probes';
import { below } from '../../../platform/paths';
import type { Risk } from './git-risks';

const MOST_FILES = 200;

interface Held {
  session: Session;
  background: boolean;
  risks: Risk[];
}

/** What commands did that must not take effect without a person. */
export class HeldChanges {
  private readonly held = new Map<string, Held>();

  constructor(
    private readonly scope: FileScope,
    private readonly aside: Aside,
  ) {}

  /** Sends the question through the gate, and throws the refusal unless a person approves. */
  async ask(invoke: Run['invoke'], held: Held): Promise<void> {
    const change = randomId();
    this.held.set(change, held);
    const { code, message = '' } = await invoke(createIntent('tool/exec/keep', { change })).finally(() =>
      this.held.delete(change),
    );
    if (code) throw new ReinsError(code, `${summaryOf(held.risks)} ${message}`);
  }

  /** Only a question: the command's own call makes the changes, if the answer is `ok`. */
  readonly executor: Executor<'tool/exec/keep'> = ({ change }, context) => {
    const held = this.held.get(change);
    if (held?.session !== context.session)
      throw new ReinsError('NOT_FOUND', 'No change is held under that id.');
    const { background, risks } = held;
    if (risks.length > MOST_FILES) {
      throw new ReinsError(
        'LIMIT_EXCEEDED',
        `At most ${MOST_FILES} protected files can be reviewed at once.`,
      );
    }
    const { root } = workspaceOf(context);
    const first = risks[0]?.change?.path ?? risks[0]?.lost ?? 'your repository';
    const writes = risks.flatMap(({ change }) =>
      change ? this.scope.partAt(context, 'tool/file/write', change.path, 'write') : [],
    );
    const preview = async (): Promise<Block[]> => [
      ...(await blocksOf(risks, root, this.aside)),
      {
        kind: 'facts',
        rows: [
          ['If you approve', 'The change is made. If it was your own, approve to have it back.'],
          [
            'If you deny',
            background
              ? 'These files stay as they were.'
              : 'The files that changed while the command ran are taken back, and copies are kept in ~/.cache/reins-sandbox/refused. After a long command, Undo on its trace does the rest.',
          ],
        ],
      },
    ];
    return {
      summary: `keep a command's change to ${below(root, first) ?? first}${risks.length > 1 ? ` and ${risks.length - 1} more` : ''}`,
      parts: [
        { action: 'tool/exec/keep', kind: 'other', fields: {}, alwaysAsk: [{ reason: summaryOf(risks) }] },
        ...writes.map((part) => ({ ...part, implied: true as const, alwaysAsk: undefined })),
      ],
      prepare: () => ({ preview, run: () => ({}) }),
    };
  };
}

function summaryOf([first, ...more]: Risk[]): string {
  return `${first?.reason}${more.length > 0 ? ` There ${more.length > 1 ? `are ${more.length} more such changes` : 'is one more such change'}.` : ''}`;
}

async function blocksOf(risks: Risk[], root: string, aside: Aside): Promise<Block[]> {
  const [blocks, pace] = [new Array<Block>(), new Pace()];
  for (const { reason, change, original } of risks) {
    blocks.push({ kind: 'warning', text: reason });
    if (!change) continue;
    const { path, source, before, after } = change;
    const [was, now] = [before && contentOf(original ?? path), after && contentOf(source)];
    blocks.push(await aside.run(DIFF_BLOCK, [below(root, path) ?? path, was, now]));
    await pace.rest();
  }
  return blocks;
}

/** What cannot be shown cannot be approved. */
function contentOf(path: string): Buffer | undefined {
  const stats = statsOf(path);
  if (stats?.isSymbolicLink()) return Buffer.from(`A link to ${readlinkSync(path)}\n`);
  if (!stats?.isFile()) return undefined;
  if (stats.size > LIMITS.fileBytes)
    throw new ReinsError('LIMIT_EXCEEDED', 'A protected file is too large to review.');
  return readFileSync(path);
}
