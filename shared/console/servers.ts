export const serverMethods = {};
