import { z } from 'zod';
import { LIMITS } from '../limits';
import { type ActionSpec, osText, path, text, within } from './spec';

const encoding = z.enum(['utf8', 'base64']).optional().describe('base64 for binary files');

const replacement = z.strictObject({
  old_text: text(LIMITS.fileBytes),
  new_text: text(LIMITS.fileBytes),
  replace_all: z.boolean().optional(),
});

const takenBack = {
  paths: z.array(path).optional().describe('Only these files'),
  keep: z.array(path).optional().describe('Files to leave as they are'),
  restore: z.array(path).optional().describe('Files to restore even where later changes are lost'),
};

export const FILE_ACTIONS = {
  'tool/file/read': {
    tool: 'read_file',
    effect: 'read',
    attempt: 'read {path}',
    description: 'Read a file. Paths are relative to the workspace, or absolute inside it.',
    params: z.strictObject({
      path,
      offset: z.int().min(0).optional().describe('First line to read, counting from 1'),
      limit: z.int().min(1).optional().describe('Most lines to read'),
      encoding,
      within,
    }),
    where: ['path'],
  },
  'tool/file/list': {
    tool: 'list_files',
    effect: 'read',
    attempt: 'list {path}',
    description: 'List one folder of the workspace.',
    params: z.strictObject({ path: path.optional(), within }),
    where: ['path'],
  },
  'tool/file/write': {
    tool: 'write_file',
    effect: 'write',
    attempt: 'write {path}',
    description: 'Create a file, with any missing folders, or replace its content.',
    params: z.strictObject({ path, content: text(LIMITS.messageBytes), encoding, within }),
    where: ['path'],
  },
  'tool/file/patch': {
    tool: 'patch_file',
    effect: 'write',
    attempt: 'edit {path}',
    description:
      'Replace exact text in a file. old_text must occur once, unless replace_all is set. For several changes give edits instead: all are made, in order, or none.',
    params: z.strictObject({
      path,
      ...replacement.partial().shape,
      edits: z.array(replacement).min(1).max(100).optional(),
      within,
    }),
    where: ['path'],
  },
  'tool/file/search': {
    tool: 'search',
    effect: 'read',
    attempt: 'search {path} for {pattern}',
    description: 'Find lines that match a regular expression.',
    params: z.strictObject({
      pattern: osText(10_000),
      path: path.optional(),
      glob: osText(1000).optional().describe('Only files that match, such as *.ts'),
      ignore_case: z.boolean().optional(),
      context: z.int().min(0).max(20).optional().describe('Lines to show before and after, up to 20'),
      within,
    }),
    where: ['path'],
  },
  'tool/file/move': {
    tool: 'move_file',
    effect: 'write',
    attempt: 'move {from} to {to}',
    description: 'Move or rename one file. It never replaces another.',
    params: z.strictObject({ from: path, to: path, within }),
    where: ['path'],
  },
  'tool/file/delete': {
    tool: 'delete_file',
    effect: 'destructive',
    attempt: 'delete {path}',
    description: 'Delete one file.',
    params: z.strictObject({ path, within }),
    where: ['path'],
  },
  'tool/file/undo': {
    only: 'person',
    effect: 'write',
    attempt: 'undo the changes of {trace}',
    description: 'Put files back as they were before a traced action. Only a person can.',
    params: z.strictObject({ trace: text(200), ...takenBack }),
    where: [],
  },
  'tool/file/rollback': {
    only: 'person',
    effect: 'write',
    attempt: "roll back a session's changes",
    description:
      'Put files and branches back as they were before a session, or a part of it. Only a person can.',
    params: z.strictObject({
      session: text(200),
      since: z.int().optional().describe('Only the changes from this time on, in milliseconds'),
      root: path.optional().describe('The worktree that the session worked in'),
      ...takenBack,
    }),
    where: [],
  },
} as const satisfies Record<string, ActionSpec>;
