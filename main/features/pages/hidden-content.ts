// What an agent gets from a page whose content it may not read. A page can quote its records in any field,
// so these keep the fields that are known to be safe instead of dropping those that are known not to be.
import type { PageResponse } from './gateway/page-link';
import type { Capability } from './paired-page';

const HIDDEN = "Its message is left out, since this pairing hides the page's content.";
/** These speak of the request, and the agent needs them to correct it. */
const ABOUT_THE_REQUEST = /^INVALID_(ARGS|PARAMS|REQUEST)$/;

/** Pling describes a record's action by naming the record. */
export function bareCapability({ id, effect, approval, inputSchema, description, record }: Capability) {
  const onRecord = record !== undefined || /[@:]/.test(id);
  return {
    ...{ id, effect, approval, inputSchema },
    description: onRecord ? undefined : description,
    record: record === undefined ? undefined : { param: 'record' },
  };
}

/** A `read` capability keeps its data, since the person who ticked it chose to share just that. */
export function bareResponse(response: PageResponse, { id: capability, effect }: Capability): PageResponse {
  const { protocol, id } = response;
  const bare = ({ code, message }: { code: string; message: string }) => ({
    code,
    message: ABOUT_THE_REQUEST.test(code) ? message : HIDDEN,
  });
  if (!response.ok) return { protocol, id, ok: false, error: bare(response.error) };
  const { error, result: done } = response.result;
  if (error) return { protocol, id, ok: true, result: { error: bare(error) } };
  const data = effect === 'read' && done instanceof Object && 'data' in done ? done.data : undefined;
  return { protocol, id, ok: true, result: { result: { ok: true, action: { id: capability }, data } } };
}
