/** What follows from one prompt. Times are Unix milliseconds. */
export interface TurnView {
  /** Counts from 1 in each session. */
  number: number;
  startedAt: number;
  /** When the agent said that it had finished. */
  endedAt?: number;
  model?: string;
  /** The person's words and the agent's last ones, masked. Absent unless the client gave them and they are kept. */
  prompt?: string;
  reply?: string;
}
