export const workbenchMethods = {};
