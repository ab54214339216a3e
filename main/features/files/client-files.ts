import { resolve } from 'node:path';
import picomatch from 'picomatch';
import { ReinsError } from '../../../shared/errors';
import type { Part } from '../../../shared/part';
import type { Aside } from '../../base/aside';
import { ownFileGlobs } from '../../clients/registry';
import { type ClientContext, type Inspection, workspaceOf } from '../../core/gate/executor';
import type { FileScope, Use } from '../../core/policy/file-scope';
import { isControlPath } from '../../core/policy/sensitive-paths';
import {
  assertOneMeaning,
  below,
  followLinks,
  isOnOtherMachine,
  resolvePath,
  withSlashes,
} from '../../platform/paths';
import { expandHome } from '../../platform/user-folders';
import type { Observer } from '../history/feature';
import { type Change, foresee } from './client-changes';

/** A client opens files itself, anywhere. Reins can only say where a path leads, and show what it expects to change. */
export class ClientFiles {
  constructor(
    private readonly scope: FileScope,
    private readonly home: string,
    private readonly observer: Observer,
    private readonly aside: Aside,
  ) {}

  locate(
    context: ClientContext,
    action: string,
    written: string,
    use: Use,
  ): { absolute: string; shown: string; part: Part } {
    const { root } = workspaceOf(context);
    assertOneMeaning(written);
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
    return picomatch.isMatch(
      inHome ?? withSlashes(absolute),
      ownFileGlobs(root, use === 'write' ? use : 'read'),
      {
        dot: true,
      },
    );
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
      prepare: async () => {
        const files = located.map(({ change, absolute, shown }) => ({
          change,
          absolute,
          shown,
          isAway: isOnOtherMachine(workspaceOf(context).root, absolute),
        }));
        const { preview, state } = await foresee(this.aside, files);
        const operation = context.handOver(preview, { state, files: files.map(({ absolute }) => absolute) });
        const named = [...new Set(located.flatMap(({ writes }) => writes))];
        return this.observer.watching(context.workspace, operation, { kind: 'tool', named });
      },
    };
  }
}
