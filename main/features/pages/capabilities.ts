import { ReinsError } from '../../../shared/errors';
import { covers } from '../../../shared/surface/scope';
import type { Capability, PairedPage } from './paired-page';

type Input = Record<string, unknown>;

/** A call in the form that the page accepts just now. */
export interface Resolved {
  capability: Capability;
  input: Input;
  /** The capability without its record: `delete`. */
  family: string;
  record?: { id: string; label?: string };
}

/** Every id by which scopes and rules may know a call: `delete` on record `t1` is `delete@t1` or `delete:t1`. */
export function namesOf(id: string, { record }: Input): string[] {
  if (typeof record !== 'string') return [id];
  return /[@:]$/.test(id) ? [id + record] : [id, `${id}@${record}`, `${id}:${record}`];
}

/** Gives the entry of the scope that covers a call. */
export function assertInScope({ binding: { scope } }: PairedPage, id: string, input: Input): string {
  const entry = scope.find((one) => namesOf(id, input).some((name) => covers([one], name)));
  if (entry !== undefined) return entry;
  throw new ReinsError('SCOPE_NOT_ALLOWED', `"${id}" is outside this pairing's scope: ${scope.join(', ')}.`);
}

/** Pling's gateway tests the id alone against its scope, so under `toggle@` it passes `toggle@t1` and not `toggle`. */
export function asSent({ binding }: PairedPage, { capability: { id }, input }: Resolved) {
  const granted = 'gateway' in binding.via ? (binding.via.scope ?? binding.scope) : ['*'];
  const name = namesOf(id, input).find((one) => covers(granted, one)) ?? id;
  const { record, ...rest } = input;
  return covers(granted, id) ? { capability: id, input } : { capability: name, input: rest };
}

/** A page folds `delete@t1` and `delete@t2` into `delete`, and unfolds when one row is left. Agents may use either form. */
export async function resolve(page: PairedPage, id: string, input: Input): Promise<Resolved> {
  const description = await page.describe();
  const found = asListed(description.capabilities, id, input);
  if (!found) {
    throw new ReinsError(
      'CAPABILITY_NOT_EXPOSED',
      `The page does not expose "${id}". Call pling_surface_describe for what it does.`,
    );
  }
  // The scope was first checked on the agent's word that this is about a record.
  assertInScope(page, found.capability.id, found.capability.record ? found.input : {});
  if (!found.record) return found;

  const { id: recordId } = found.record;
  const listed = ({ context } = description) => context?.records?.find((record) => record.id === recordId);
  const record = listed() ?? listed(await page.describe({ record: recordId }).catch(() => description));
  return {
    ...found,
    record: { id: recordId, label: typeof record?.label === 'string' ? record.label : undefined },
  };
}

function asListed(capabilities: Capability[], id: string, input: Input): Resolved | undefined {
  const { record, ...rest } = input;
  const named = typeof record === 'string' ? { id: record } : undefined;
  const exact = capabilities.find((capability) => capability.id === id);
  if (exact?.record) return { capability: exact, input, family: id.replace(/[@:]$/, ''), record: named };

  const [, family = id, suffix] = /^(.+)[@:]([^@:]+)$/.exec(id) ?? [];
  if (exact) return { capability: exact, input, family, record: suffix ? { id: suffix } : undefined };

  const single = capabilities.find((capability) => namesOf(id, input).includes(capability.id));
  if (single) return { capability: single, input: rest, family: id.replace(/[@:]$/, ''), record: named };

  const [target, recordId] = named ? [id.replace(/[@:]$/, ''), named.id] : [family, suffix];
  const folded = capabilities.find(
    (capability) => capability.record && capability.id.replace(/[@:]$/, '') === target,
  );
  return folded && recordId
    ? { capability: folded, input: { ...rest, record: recordId }, family: target, record: { id: recordId } }
    : undefined;
}
