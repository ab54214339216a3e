import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import picomatch from 'picomatch';
import type { Params } from '../../../shared/actions';
import { ReinsError } from '../../../shared/errors';
import { LIMITS } from '../../../shared/limits';
import type { Part } from '../../../shared/part';
import type { Block } from '../../../shared/preview';
import { sha256 } from '../../base/digest';
import { decodeText, encodeLike } from '../../base/text';
import { ownFileGlobs } from '../../clients/registry';
import { diffBlock } from '../../core/approvals/diff';
import { type ClientContext, type Inspection, workspaceOf } from '../../core/gate/executor';
import type { FileScope, Use } from '../../core/policy/file-scope';
import { isControlPath } from '../../core/policy/sensitive-paths';
import { countMasks } from '../../core/secrets/redactor';
import { below, followLinks, resolvePath } from '../../platform/paths';
import { expandHome } from '../../platform/user-folders';
import type { Observer } from '../history/feature';
import { replaceEach } from './replace-text';

type Change = Params<'tool/file/apply'>['changes'][number];

/** A client opens files itself, anywhere. Reins can only say where a path leads, and show what it expects to change. */
export class ClientFiles {
  constructor(
    private readonly scope: FileScope,
    private readonly home: string,
    private readonly observer: Observer,
  ) {}

  locate(
    context: ClientContext,
    action: string,
    written: string,
    use: Use,
  ): { absolute: string; shown: string; part: Part } {
    const { root } = workspaceOf(context);
    const cwd = resolvePath(root, context.cwd);
    const path = expandHome(written, this.home);
    const absolute = resolvePath(cwd, path);
    const named = resolve(cwd, path);
    const part = this.scope.partAt(context, action, absolute, use, below(root, named) ?? named);
    const inside = below(root, absolute);
    if (use === 'read' && this.scope.asksAsUnmasked(context, absolute, use))
      part.alwaysAsk ??= [
        { reason: `${inside ?? absolute} holds a secret, so it always asks.`, power: 'secrets' },
      ];
    if (use === 'write' && [inside ?? absolute, below(root, named) ?? named].some(isControlPath)) {
      throw new ReinsError(
        'PROTECTED_PATH',
        `${written} is under .git or .reins, which file tools never change.`,
      );
    }
    if (this.isClientsOwn(root, absolute, use)) part.kind = 'read';
    else if (inside === undefined)
      part.mustName = { field: 'path', reason: `${absolute} is outside the workspace.` };
    return { absolute, shown: inside ?? absolute, part };
  }

  /** Plans, notes and outputs that a client keeps outside the workspace. */
  private isClientsOwn(root: string, absolute: string, use: Use): boolean {
    const inHome = below(followLinks(this.home), absolute);
    if (below(root, absolute) !== undefined && below(root, followLinks(this.home)) === undefined)
      return false;
    return picomatch.isMatch(inHome ?? absolute, ownFileGlobs(root, use === 'write' ? use : 'read'), {
      dot: true,
    });
  }

  look(context: ClientContext, verb: 'read' | 'list', written = '.'): Inspection {
    const { shown, part } = this.locate(
      context,
      `tool/file/${verb}`,
      written,
      verb === 'read' ? 'read' : 'name',
    );
    return { summary: `${verb} ${shown}`, parts: [part], prepare: () => context.handOver([]) };
  }

  change(context: ClientContext, changes: Change[]): Inspection {
    const located = changes.map((change) => {
      const verb = change.delete ? 'delete' : change.edits ? 'patch' : 'write';
      const from = this.locate(context, `tool/file/${verb}`, change.path, 'write');
      const moves =
        change.to === undefined
          ? []
          : [change.path, change.to].map((path) => this.locate(context, 'tool/file/move', path, 'write'));
      const summary = `${verb === 'patch' ? 'edit' : verb} ${from.shown}${moves[1] ? ` and move it to ${moves[1].shown}` : ''}`;
      const writes = [from, ...moves].flatMap(({ absolute, part }) => (part.kind === 'read' ? [] : absolute));
      return { change, ...from, summary, writes, parts: [from.part, ...moves.map(({ part }) => part)] };
    });
    return {
      summary: located.map(({ summary }) => summary).join(', '),
      parts: located.flatMap(({ parts }) => parts),
      prepare: () => {
        const contents = located.map(({ absolute }) => contentAt(absolute));
        for (const [at, { change }] of located.entries()) assertNoNewMask(change, contents[at]);
        const operation = context.handOver(
          located.flatMap(({ change, shown }, at) => blocksOf(change, shown, contents[at])),
          {
            state: contents.map((bytes) => bytes && sha256(bytes)).join(),
            files: located.map(({ absolute }) => absolute),
          },
        );
        const named = [...new Set(located.flatMap(({ writes }) => writes))];
        return this.observer.watching(context.workspace, operation, { kind: 'tool', named });
      },
    };
  }
}

/** What a client reads is masked, so writing it back would put the mask in the secret's place. */
function assertNoNewMask({ content, edits = [] }: Change, before: Buffer | undefined | null): void {
  const pairs = edits.map(({ old_text, new_text }) => [old_text, new_text] as const);
  if (content !== undefined) pairs.push([before?.toString() ?? '', content]);
  if (pairs.some(([old, now]) => countMasks(now) > countMasks(old)))
    throw new ReinsError(
      'MASKED_TEXT',
      'The text holds a mask in place of a secret, which writing would destroy. Edit around it.',
    );
}

/** Undefined: there is no file. Null: there is something that cannot be shown. */
function contentAt(absolute: string): Buffer | undefined | null {
  try {
    const stats = statSync(absolute, { throwIfNoEntry: false });
    return stats && (stats.isFile() && stats.size <= LIMITS.fileBytes ? readFileSync(absolute) : null);
  } catch {
    return null;
  }
}

/** Clients match text more loosely than Reins does, so an edit that Reins cannot place is shown by itself. */
function blocksOf({ content, edits, to }: Change, path: string, before: Buffer | undefined | null): Block[] {
  const moved: Block[] = to === undefined ? [] : [{ kind: 'facts', rows: [['Moves to', to]] }];
  const after = content === undefined ? undefined : Buffer.from(content);
  if (!edits) {
    const unseen: Block[] =
      before === null ? [{ kind: 'warning', text: `What ${path} holds now cannot be shown.` }] : [];
    return [...unseen, diffBlock(path, before === null ? Buffer.alloc(0) : before, after)];
  }
  try {
    const old = before ?? Buffer.alloc(0);
    const text = replaceEach(path, decodeText(path, old), edits);
    return [diffBlock(path, before ?? undefined, encodeLike(old, text)), ...moved];
  } catch {
    const pieces = edits.map(({ old_text, new_text }) =>
      diffBlock(path, Buffer.from(old_text), Buffer.from(new_text)),
    );
    return [
      {
        kind: 'warning',
        text: `Reins cannot tell where in ${path} this goes, so the line numbers mean nothing.`,
      },
      ...pieces,
      ...moved,
    ];
  }
}
