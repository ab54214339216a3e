import type { Socket } from 'node:net';
import type { ProcessSpec } from '../process-group';

/** Confines commands by the means that one OS has. It knows nothing of rules: it is told the bounds. */
export interface SandboxBackEnd {
  /** Why commands cannot be confined here, with the fix. */
  problem(): Promise<string | undefined>;
  /** If it rejects, it leaves nothing behind. */
  confine(launch: ProcessSpec, bounds: Bounds): Promise<Confinement>;
}

/** What a confined command may touch. It can read the rest of the machine, and change none of it. */
export interface Bounds {
  /** No program that sets the sandbox up is taken from this folder. */
  workspace: string;
  /** Folders, with no links in their paths. */
  writable: string[];
  reserved: Reservation[];
  /** It is called once the reserved paths are held, which a back end may do by putting placeholders there. */
  restrictions(isPlaceholder: (path: string) => boolean): Iterable<Restriction>;
  /** Makes each connection that leaves the sandbox, or rejects with the reason. `host` is canonical. */
  dial(host: string, port: number): Promise<Socket>;
}

/** A path to keep from being created. Without `content` its placeholder is an empty folder, which git does not see. */
export interface Reservation {
  path: string;
  content?: string;
}

/** Where several apply to one path, the strictest holds. */
export type Restriction = { path: string } & (
  | { as: 'read-only' }
  /** The folders above a file that is `movable` may be renamed. */
  | { as: 'hidden'; movable: boolean }
  /** The command reads a changed copy of a small text file. */
  | { as: 'rewritten'; change: (text: string) => string }
);

/** A command that is ready to start in the sandbox. */
export interface Confinement {
  launch: ProcessSpec;
  /** Starts to offer the ports that the command listens on to the user. */
  forwardPorts: () => PortForwarding;
  /** For when it has ended. It never rejects. */
  release(): Promise<void>;
}

export interface PortForwarding {
  list(): Promise<ForwardedPort[]>;
  close(): Promise<void>;
}

export interface ForwardedPort {
  port: number;
  /** Where it is on the user's 127.0.0.1: the same number, unless that was taken. */
  host_port: number;
}
