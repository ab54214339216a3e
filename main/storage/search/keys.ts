import { HOUR } from '../../../shared/limits';
import { sha256 } from '../../base/digest';

/** 48 bits of a hash, since the ids that callers bring with a `traceparent` may all begin alike. */
export const shortId = (id: string) => parseInt(sha256(id).slice(0, 12), 16);
export const hourOf = (ms: number) => Math.floor(ms / HOUR);
