import type { Note } from '../../../shared/console/memory';
import { ReinsError } from '../../../shared/errors';
import { formatBytes, KiB } from '../../../shared/limits';
import { sha256 } from '../../base/digest';
import { Pace } from '../../base/steps';
import { diffBlock } from '../../core/approvals/diff';
import {
  type Context,
  type Executor,
  type Inspection,
  type Outcome,
  workspaceOf,
} from '../../core/gate/executor';
import { fold } from '../../core/policy/patterns';
import type { Redactor } from '../../core/secrets/redactor';
import type { Notes } from './notes';

const LARGEST_NOTE = 16 * KiB;
const MOST_NOTES = 200;
const EXCERPT_LENGTH = 160;

export const saveNote =
  (notes: Notes, redactor: Redactor): Executor<'tool/memory/save'> =>
  ({ name, content }, context) => {
    const workspace = rootOf(context);
    if (Buffer.byteLength(content) > LARGEST_NOTE)
      throw new ReinsError('LIMIT_EXCEEDED', `A note is at most ${formatBytes(LARGEST_NOTE)}. Shorten it.`);
    const mask = redactor.maskFor(workspace);
    if ([name, content].some((text) => mask(text) !== text)) {
      throw new ReinsError(
        'SENSITIVE_CONTENT',
        'The note holds a secret, and was not saved. Refer to the secret by its name.',
      );
    }
    return {
      summary: `${notes.find(workspace, name) ? 'replace' : 'save'} the note ${name}`,
      parts: [{ action: 'tool/memory/save', kind: 'other', fields: { name: [name] }, suggest: { name } }],
      queue: `notes of ${workspace}`,
      prepare() {
        const earlier = notes.find(workspace, name);
        if (!earlier && notes.of(workspace).length >= MOST_NOTES) {
          throw new ReinsError(
            'LIMIT_EXCEEDED',
            `A workspace keeps at most ${MOST_NOTES} notes. Replace one, or ask the user to delete some in Settings.`,
          );
        }
        return {
          preview: () => [
            earlier
              ? diffBlock(`The note ${name}`, linesOf(earlier.content), linesOf(content))
              : { kind: 'code', label: `The note ${name}`, text: content },
          ],
          basis: { state: earlier ? sha256(earlier.content) : 'absent' },
          run() {
            notes.save({ workspace, name, content, agent: context.session.agent.name });
            return { data: { name, replaced: earlier !== undefined } };
          },
        };
      },
    };
  };

export const listNotes =
  (notes: Notes, redactor: Redactor): Executor<'tool/memory/list'> =>
  (_, context) => {
    const workspace = rootOf(context);
    return reading('tool/memory/list', 'list the notes', async () => ({
      notes: (await maskedNotes(notes, redactor, workspace)).map((note) => entryOf(note)),
    }));
  };

export const readNote =
  (notes: Notes): Executor<'tool/memory/read'> =>
  ({ name }, context) => {
    const workspace = rootOf(context);
    return reading('tool/memory/read', `read the note ${name}`, () => {
      const note = notes.find(workspace, name);
      if (!note) throw new ReinsError('NOT_FOUND', `There is no note named ${name}. Use memory_list.`);
      return { name, content: note.content };
    });
  };

export const searchNotes =
  (notes: Notes, redactor: Redactor): Executor<'tool/memory/search'> =>
  ({ query }, context) => {
    const workspace = rootOf(context);
    const words = fold(query).split(/\s+/);
    const holdsAll = (text: string) => words.every((word) => text.includes(word));
    return reading('tool/memory/search', `search the notes for ${query}`, async () => ({
      notes: (await maskedNotes(notes, redactor, workspace))
        .filter(({ name, content }) => holdsAll(fold(`${name}\n${content}`)))
        .map((note) => entryOf(note, words)),
    }));
  };

/** The session's own workspace, even from a worktree. */
function rootOf(context: Context): string {
  return workspaceOf({ ...context, workspace: context.session.workspace }).root;
}

function reading(
  action: string,
  summary: string,
  find: () => Outcome['data'] | Promise<Outcome['data']>,
): Inspection {
  return {
    summary,
    parts: [{ action, kind: 'read', fields: {} }],
    prepare: () => ({ run: async () => ({ data: await find() }) }),
  };
}

/** G7: a secret that became known after saving must not be found by guessing, or cut in two by an excerpt. */
function maskedNotes(notes: Notes, redactor: Redactor, workspace: string): Promise<Note[]> {
  const mask = redactor.maskFor(workspace);
  return new Pace().map(notes.of(workspace), (note) => ({ ...note, content: mask(note.content) }));
}

/** The excerpt is the first line that holds one of `words`, or else the first line. */
function entryOf({ name, content, agent, savedAt }: Note, words: string[] = []) {
  const lines = content.trim().split('\n');
  const line = lines.find((each) => words.some((word) => fold(each).includes(word))) ?? lines[0] ?? '';
  const excerpt = line.trim().slice(0, EXCERPT_LENGTH).toWellFormed();
  return { name, excerpt, agent, saved_at: new Date(savedAt).toISOString() };
}

function linesOf(content: string): Buffer {
  return Buffer.from(content.endsWith('\n') ? content : `${content}\n`);
}
