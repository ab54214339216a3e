// Windows takes `Path` and `PATH` for one variable. `process.env` does too, but no copy of it.

/** Where Windows and its programs keep their things. Without `SystemRoot`, none can even open a socket. */
export const NEEDED_ON_WINDOWS =
  /^(System(Root|Drive)|windir|ComSpec|PATHEXT|TE?MP|USER(PROFILE|NAME|DOMAIN)|HOME(DRIVE|PATH)|(LOCAL)?APPDATA|ProgramData|ALLUSERSPROFILE|PUBLIC|(Common)?Program(Files(\((x86|Arm)\))?|W6432)|COMPUTERNAME|OS|NUMBER_OF_PROCESSORS|PROCESSOR_\w+|PSModulePath|NVM_SYMLINK)$/i;

export const variableIn = (env: NodeJS.ProcessEnv, name: string) =>
  Object.entries(env).findLast(([other]) => other.toUpperCase() === name.toUpperCase())?.[1];

/** Of names that differ only in letter case, the last stays, as it would if they were spelled alike. */
export const withoutTwins = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(new Map(Object.entries(env).map((pair) => [pair[0].toUpperCase(), pair])).values());

/** What is left of `env` when only these names, in any letter case, may stay. */
export const pickOnWindows = (env: NodeJS.ProcessEnv, names: RegExp): NodeJS.ProcessEnv => {
  const inAnyCase = new RegExp(names, 'i');
  return Object.fromEntries(Object.entries(env).filter(([name]) => inAnyCase.test(name)));
};
