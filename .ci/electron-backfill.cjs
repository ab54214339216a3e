// Playwright needs this in Electron's main process, and the stand-in runtime is too old to have it.
process.getBuiltinModule ??= (name) => module.require(name);
