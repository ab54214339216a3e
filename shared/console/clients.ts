export const clientMethods = {};
