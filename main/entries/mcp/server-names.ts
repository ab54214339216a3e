import { sha256 } from '../../base/digest';

const JOINT = '__';

/** Model providers take 64 characters, and a client puts `mcp__reins__` in front. */
const LONGEST_TOOL_NAME = 52;

export const joinName = (server: string, name: string) => server + JOINT + name;

/** A server's name has no double underscore and does not end in one, so the first is the joint. */
export function splitName(joined: string): { server: string; name: string } | undefined {
  const at = joined.indexOf(JOINT);
  return at > 0 ? { server: joined.slice(0, at), name: joined.slice(at + JOINT.length) } : undefined;
}

/** The name under which a server's tool is listed. One that a provider would refuse is changed, and ends in a digest. */
export function listedName(server: string, tool: string): string {
  const joined = joinName(server, tool);
  const plain = joined.replace(/[^\w-]/g, '_');
  if (plain === joined && joined.length <= LONGEST_TOOL_NAME) return joined;
  return `${plain.slice(0, LONGEST_TOOL_NAME - 7)}_${sha256(tool).slice(0, 6)}`;
}
