import { Pace } from '../base/steps';
import type { Tracked } from '../core/secrets/secret-files';
import { Git } from '../platform/git';
import { joinAsWritten } from '../platform/paths';
import type { Toolchain } from '../platform/toolchain';

/** Where git cannot say, no file counts as tracked, which leaves each doubtful one secret. */
export const trackedByGit =
  (toolchain: Toolchain, env: NodeJS.ProcessEnv): Tracked =>
  async (root, files) => {
    try {
      const names = await (await Git.open(toolchain, root, env))?.names(['ls-files', '-z']);
      const asked = new Set(files);
      const paths = await new Pace().filter(names ?? [], (name) => asked.has(joinAsWritten(root, name)));
      return paths.map((name) => joinAsWritten(root, name));
    } catch {
      return [];
    }
  };
