/** Something that can stand still, and later go on from where it was. */
export interface Suspendable {
  suspend(): void;
  resume(): void;
}

/** How one piece of an agent's work follows the person's pause. */
export interface Pausing {
  /** Resolves once there is no pause. It rejects if the work is withdrawn meanwhile. */
  over(): Promise<void>;
  /** Suspends it during every pause, this one included. Gives what ends that. */
  holds(work: Suspendable & { kill?(): void }): () => void;
}
