/** What Reins' MCP server is called in a client's settings. */
export const SERVER_NAME = 'reins';

/** The MCP server that carries hooks, so that a tool call starts no process. It lists no tools. */
export const HOOK_SERVER_NAME = 'reins-hooks';
