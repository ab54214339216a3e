/** Where a client is connected. The entries that all projects share carry it in their arguments. */
export interface Reach {
  projects: string[];
  everywhere: boolean;
}

export const NOWHERE: Reach = { projects: [], everywhere: false };

interface Place {
  workspace: string;
  global: boolean;
}

export const reaches = ({ projects, everywhere }: Reach, { workspace, global }: Place) =>
  global ? everywhere : projects.includes(workspace);

export const reachesAny = ({ projects, everywhere }: Reach) => everywhere || projects.length > 0;

export function changeReach(reach: Reach, { workspace, global }: Place, isReached: boolean): Reach {
  if (global) return { ...reach, everywhere: isReached };
  const others = reach.projects.filter((project) => project !== workspace);
  return { ...reach, projects: (isReached ? [...others, workspace] : others).sort() };
}

/** `leavesOthers` is for hooks that the client runs in every project. */
export function argumentsOf({ projects, everywhere }: Reach, leavesOthers: boolean): string[] {
  if (projects.length === 0) return [];
  const rest = everywhere ? ['--everywhere'] : leavesOthers ? ['--only'] : [];
  return [...projects.flatMap((project) => ['--project', project]), ...rest];
}

export function reachIn(words: string[]): Reach {
  const projects = words.filter((_, at) => words[at - 1] === '--project');
  return { projects, everywhere: projects.length === 0 || words.includes('--everywhere') };
}
