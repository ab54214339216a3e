import { z } from 'zod';
import { parseApplyPatch } from './apply-patch';
import { claudeShaped } from './claude-code';

const BOOKKEEPING = 'update_plan request_user_input wait wait_agent close_agent tool_search';

export const codex = claudeShaped({
  Bash: ({ command }) => ['tool/exec/shell', { cmd: command }],
  apply_patch: ({ command }) => ['tool/file/apply', { changes: parseApplyPatch(z.string().parse(command)) }],
  view_image: ({ path }) => ['tool/file/read', { path }],
  ...Object.fromEntries(BOOKKEEPING.split(' ').map((name) => [name, 'bookkeeping'])),
});
