import { JSON_BYTES } from '../base/json-bytes';
import { DIFF_BLOCK } from '../core/approvals/diff';
import { READ_FOLDERS } from '../core/folders/listings';
import { DIGEST_RESULT } from '../core/gate/loop-guard';
import { KEEP_PARTS } from '../core/gate/kept-parts';
import { SHOW_REQUEST } from '../core/gate/shown-request';
import { PARSE_MANAGED } from '../core/policy/managed-rules';
import { PARSE_POLICY } from '../core/policy/policy-file';
import { JUDGE_FILE } from '../core/secrets/file-verdict';
import { BROUGHT_IN_BATCHES } from '../core/secrets/intent-secrets';
import { MASK_ALL } from '../core/secrets/masker';
import { MASKED_OUTPUT } from '../entries/hooks/masked-output';
import { FORESEE_CHANGES } from '../features/files/client-changes';
import { LIST_FOLDER } from '../features/files/list-files';
import { PATCHED_BYTES } from '../features/files/patch-file';
import { NAMES_LEFT_OUT, SORT_HITS } from '../features/files/ripgrep';
import { SHOW_MATCHES } from '../features/files/search-files';
import { SHOW_FILE } from '../features/files/shown-file';
import { WRITTEN_BYTES } from '../features/files/write-file';
import { APPLY_EDITS } from '../features/history/editor';
import { SEALED_DIFFS } from '../features/worktrees/sealed-changes';
import { JSON_IN_PIECES } from '../storage/chain/large-content';

/** All that a worker of `Aside` can run. */
export const JOBS = [
  APPLY_EDITS,
  BROUGHT_IN_BATCHES,
  DIFF_BLOCK,
  DIGEST_RESULT,
  FORESEE_CHANGES,
  JSON_BYTES,
  JSON_IN_PIECES,
  JUDGE_FILE,
  LIST_FOLDER,
  NAMES_LEFT_OUT,
  PARSE_MANAGED,
  PARSE_POLICY,
  PATCHED_BYTES,
  READ_FOLDERS,
  SEALED_DIFFS,
  SORT_HITS,
  WRITTEN_BYTES,
];

/** These are run through a `Masker`, and are given its mask. */
export const MASKING_JOBS = [KEEP_PARTS, MASK_ALL, MASKED_OUTPUT, SHOW_FILE, SHOW_MATCHES, SHOW_REQUEST];
