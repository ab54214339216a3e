import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { parseApplyPatch } from './apply-patch';
import { claudeShaped } from './claude-code';

const BOOKKEEPING = 'update_plan request_user_input wait wait_agent close_agent tool_search';

export const codex = claudeShaped({
  Bash: ({ command }) => ['tool/exec/shell', { cmd: command }],
  apply_patch: ({ command }) => [
    'tool/file/apply',
    { changes: parseApplyPatch(validate(z.string(), command, 'the patch')) },
  ],
  view_image: ({ path }) => ['tool/file/read', { path }],
  ...Object.fromEntries(BOOKKEEPING.split(' ').map((name) => [name, 'bookkeeping'])),
});
