// The soak's rollbacks: a client's own tool rewrites a set of files under hooks, and a person takes that back.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runnerImport } from 'vite';

const { module: hooks } = await runnerImport(join(import.meta.dirname, '../support/hook.ts'));
const CLIENT = 'codex';
const FILES = Array.from({ length: 20 }, (_, at) => `set/${at}.set`);

export class SoakRollbacks {
  hooked = 0;
  finished = 0;
  /** Those that a kill cut short, and the next start finished. */
  resumed = 0;
  /** The generations that the set may now be of. */
  private possible = [0];
  private generations = 0;

  constructor(workspace: string) {
    this.workspace = workspace;
    mkdirSync(join(workspace, 'set'));
    this.write(0);
  }

  /** Goes on until Reins is killed. */
  async work({ api, dataDir }) {
    for (let before = await this.settle(api); ;) {
      const next = ++this.generations;
      const edits = FILES.map((path) => `*** Update File: ${path}\n@@\n-${before}\n+${next}\n`).join('');
      const payload = {
        ...hooks.PAYLOADS[CLIENT](this.workspace, 'apply_patch', {
          command: `*** Begin Patch\n${edits}*** End Patch\n`,
        }),
        tool_use_id: `call-${next}`,
      };
      const reply = await hooks.askAsHook(CLIENT, dataDir, payload);
      if (reply?.hookSpecificOutput?.permissionDecision === 'deny') throw new Error(JSON.stringify(reply));
      this.write(next);
      this.possible = [next];
      await hooks.askAsHook(CLIENT, dataDir, {
        ...payload,
        hook_event_name: 'PostToolUse',
        tool_response: 'Success.',
      });
      const [trace] = (await api('traces', { filter: { agent: CLIENT }, limit: 1 })).traces;
      assert.equal(
        trace.effects?.files.length,
        FILES.length,
        `A hook's changes were not recorded: ${JSON.stringify(trace)}`,
      );
      this.hooked++;

      this.possible = [next, before];
      await api('rollback', { trace: trace.id });
      this.possible = [before];
      this.finished++;
      before = this.check();
    }
  }

  /** A question to history is answered only once it has finished what the last run left. */
  async settle(api) {
    const wasMixed = this.read().size > 1;
    await api('changes', { trace: 'none' });
    const generation = this.check();
    if (wasMixed) this.resumed++;
    return generation;
  }

  private check() {
    const found = [...this.read()];
    assert.ok(
      found.length === 1 && this.possible.includes(found[0]),
      `The set is of ${found}, and not one of ${this.possible}`,
    );
    this.possible = found;
    return found[0];
  }

  private read() {
    return new Set(FILES.map((path) => Number(readFileSync(join(this.workspace, path), 'utf8') || NaN)));
  }

  private write(generation: number) {
    for (const path of FILES) writeFileSync(join(this.workspace, path), `${generation}\n`);
  }
}
