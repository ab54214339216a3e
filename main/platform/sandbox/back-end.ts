import type { Socket } from 'node:net';
import type { ProcessSpec } from '../process-group';

/** Confines commands by the means that one OS has. It knows nothing of rules: it is told the bounds. */
export interface SandboxBackEnd {
  /** Whether it can put another folder in the place of one. Without that, it refuses `replaced`, `real` and `viewed`. */
  readonly hasMounts: boolean;
  /** What it lacks here, with the fix. Lacking nothing, it must still pass `selfTest`. */
  problem(): Promise<string | undefined>;
  /** `temporary` is an empty folder, which the caller removes once the place's commands have ended. */
  newPlace(temporary: string): Place;
}

/** What the commands of one session share: a folder for temporary files, and a network. */
export interface Place {
  /** If it rejects, it leaves nothing behind. */
  confine(launch: ProcessSpec, bounds: Bounds): Promise<Confinement>;
}

/** What a confined command may touch. It can read the rest of the machine, and change none of it. */
export interface Bounds {
  /** No program that sets the sandbox up is taken from this folder. */
  workspace: string;
  /** With no links in their paths. They stay writable inside a folder that is hidden. */
  writable: string[];
  /** Paths that it can read even if they are in the machine's temporary folder, which is otherwise replaced. */
  visible: string[];
  /** It reads nothing but what is `visible`, the system's programs, and those on its PATH or in these folders. */
  only?: { programFolders: string[] };
  reserved: Reservation[];
  restrictions: Restriction[];
  /** It runs in the background, so later commands join its network. */
  lasting: boolean;
  /** Makes each connection that leaves the sandbox, or rejects with the reason. `host` is canonical. */
  dial(host: string, port: number, use: 'tunnel' | 'request'): Promise<Route>;
}

/** For `dial` to reject with when nobody refused. The command then sees a failed connection, and no answer. */
export class Unreachable extends Error {}

export interface Route {
  socket: Socket;
  /** Present if the socket leads to another proxy, which a plain request must address with these headers. */
  proxyHeaders?: Record<string, string>;
}

/** A path to keep from being created. Where that takes a placeholder, it is an empty folder, which git does not see. */
export interface Reservation {
  path: string;
  /** The folder holds a `KEEPER`, so that `git clean` and `git stash -u` leave it alone. */
  kept?: boolean;
  /** The placeholder is a file instead, which the user can write to. `ignoredBy` is git's list that hides it meanwhile. */
  file?: { content: string; ignoredBy?: { list: string; pattern: string } };
}

/** Where several apply to one path, the strictest holds. */
export type Restriction = { path: string } &
  /** A back end may leave a folder's `except` paths writable. */
  (
    | { as: 'read-only'; except?: string[] }
    /** A store of git's, whose objects can be added to and not changed. Only for a back end with no mounts. */
    | { as: 'store' }
    /** The folders above a file that is `movable` may be renamed. A folder's `except` paths can still be read. */
    | { as: 'hidden'; movable?: boolean; except?: string[] }
    /** A file reads as empty, so that a search goes on past it. Only for a command that cannot commit it. */
    | { as: 'blank' }
    /** The command reads a changed copy of a small text file. With no mounts, it finds one only through `variable`. */
    | { as: 'rewritten'; change: (text: string) => string; variable?: string }
    /** The command finds another folder there, and can write to it. */
    | { as: 'replaced'; by: string }
    /** The real folder, inside one that is replaced. */
    | { as: 'real' }
    /** The real folder can also be read at `viewOf(path)`. */
    | { as: 'viewed' }
  );

export const viewOf = (path: string) => `/dev/reins-view${path}`;

/** A command that is ready to start in the sandbox. */
export interface Confinement {
  /** Its `killedBy` aborts when its bounds no longer hold. */
  launch: ProcessSpec;
  /** Whether it can make Unix sockets of its own. Those of the host are always out of its reach. */
  hasSockets: boolean;
  /** The restricted paths that have been removed or replaced from outside, and so are restricted no longer. */
  lifted(): string[];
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
