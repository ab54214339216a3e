import { Capabilities, capability } from './capabilities.js';
import { Connection } from './connection.js';
import { domCapabilities, storageCapabilities } from './page-actions.js';
import { Surface } from './surface.js';
import type { PageOptions, ReinsPage } from './types.js';
import { followWebMcp } from './webmcp.js';
import { Widget } from './widget.js';

export { ActionError } from './errors.js';
export type { Input, Schema } from './schema.js';
export type * from './types.js';

/** Lets the user pair one agent to this page. The agent can use what is declared on the result, and nothing else. */
export function connectPage(options: PageOptions = {}): ReinsPage {
  if (options.session && !options.user)
    throw new Error('Give `user` with `session`, so that nobody inherits the pairing of another user.');
  const widget = new Widget();
  const capabilities = new Capabilities();
  const connection = new Connection(
    options,
    capabilities,
    new Surface(options, capabilities, widget.confirm),
  );

  const page: ReinsPage = {
    action: (id, action) => capabilities.add(capability(id, action)),
    recordAction: (id, action) =>
      capabilities.add({
        ...action,
        id,
        onRecord: true,
        run: (input: never, record: never) => action.run(record, input),
      }),
    exposeDom: (allowed) => capabilities.add(...domCapabilities(allowed, widget.host)),
    exposeStorage: (allowed) => capabilities.add(...storageCapabilities(allowed)),
    exposeWebMcp: (grades) => followWebMcp(capabilities, grades?.writes),
    get status() {
      return connection.status;
    },
    subscribe: (listener) => connection.subscribe(listener),
    pair: () => connection.pair(),
    revoke: () => connection.revoke(),
    close() {
      widget.host.remove();
      return connection.close();
    },
  };
  if (options.widget !== false) widget.showPanel(page);
  return page;
}
