import type { ErrorCode } from '../../../shared/errors';
import type { Result } from '../../../shared/trace';

export interface ScriptJob {
  code: string;
  memoryBytes: number;
}

/** What a script's error says of itself. */
export interface ScriptFailure {
  name: string;
  message: string;
  line?: number;
  code?: ErrorCode;
  uri?: string;
  policy?: unknown;
}

export type FromScript =
  | { type: 'log'; text: string }
  | { type: 'invoke'; id: number; uri: string }
  /** `waiting`: it has nothing to do until an action ends, so its time stands still. */
  | { type: 'running' | 'waiting' }
  | { type: 'done'; value: unknown }
  | { type: 'failed'; failure: ScriptFailure };

export interface ToScript {
  id: number;
  result: Result;
}
