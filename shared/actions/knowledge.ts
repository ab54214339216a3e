import { z } from 'zod';
import { type ActionSpec, text } from './spec';

const name = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,63}$/, 'use up to 64 lower-case letters, digits, dashes and underscores');

export const KNOWLEDGE_ACTIONS = {
  'tool/memory/save': {
    tool: 'memory_save',
    effect: 'write',
    attempt: 'save the note {name}',
    sessionOnly: true,
    description:
      'Keep a note of up to 16 KiB for later sessions in this workspace. It replaces any note of that name.',
    params: z.strictObject({ name, content: text(1_000_000).min(1) }),
    where: ['name'],
  },
  'tool/memory/list': {
    tool: 'memory_list',
    effect: 'read',
    attempt: 'list its notes',
    description: 'List the notes that were saved in this workspace.',
    params: z.strictObject({}),
    where: [],
  },
  'tool/memory/read': {
    tool: 'memory_read',
    effect: 'read',
    attempt: 'read the note {name}',
    description: 'Read a note.',
    params: z.strictObject({ name }),
    where: [],
  },
  'tool/memory/search': {
    tool: 'memory_search',
    effect: 'read',
    attempt: 'search its notes for {query}',
    description: 'Find the notes that hold every word of a query, in any letter case.',
    params: z.strictObject({ query: text(200).trim().min(1) }),
    where: [],
  },
  'tool/skill/read': {
    repeats: true,
    effect: 'read',
    attempt: 'read the skill {name}',
    description: "Read one of the workspace's skills, with its resources. Skills are offered as MCP prompts.",
    params: z.strictObject({ name: text(200).min(1) }),
    where: ['name'],
  },
} as const satisfies Record<string, ActionSpec>;
