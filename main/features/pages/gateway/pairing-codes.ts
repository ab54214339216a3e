import { randomBytes } from 'node:crypto';
import type { Clock } from '../../../../shared/clock';
import { MINUTE } from '../../../../shared/limits';
import type { Redactor } from '../../../core/secrets/redactor';

const LIFETIME_MS = 2 * MINUTE;

/** Codes live in memory, for two minutes, for one use, or until their page asks for another. */
export class PairingCodes {
  private readonly live = new Map<string, { pageSessionId: string; expiresAt: number }>();

  constructor(
    private readonly clock: Clock,
    private readonly redactor: Redactor,
  ) {}

  issue(pageSessionId: string, ttlMs = LIFETIME_MS): { code: string; expiresAt: number } {
    const now = this.clock.now();
    const own = [...this.live].filter(([, entry]) => entry.pageSessionId === pageSessionId);
    const expired = [...this.live].filter(([, { expiresAt }]) => expiresAt <= now);
    for (const [old] of [...own, ...expired]) {
      this.live.delete(old);
      this.redactor.forget(old);
    }

    const code = randomBytes(6).toString('hex').toUpperCase();
    const expiresAt = now + Math.min(ttlMs, LIFETIME_MS);
    this.live.set(code, { pageSessionId, expiresAt });
    this.redactor.learn('pairing-code', code);
    return { code, expiresAt };
  }

  pageSessionOf(typed: string): string | undefined {
    const entry = this.live.get(normalizeCode(typed));
    return entry && entry.expiresAt > this.clock.now() ? entry.pageSessionId : undefined;
  }

  /** It stays known to the redactor until the next code is issued. */
  useUp(typed: string): void {
    const entry = this.live.get(normalizeCode(typed));
    if (entry) entry.expiresAt = 0;
  }
}

/** People copy codes in groups, and in either case. */
export function normalizeCode(typed: string): string {
  return typed.replace(/[\s-]/g, '').toUpperCase();
}
