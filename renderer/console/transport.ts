import type { Bridge, Input, MethodName, Output, Reply } from '../../shared/console/contract';
import { browserTransport } from './browser-transport';
import type { Transport } from './connection';
import { hubTransport } from './http-transport';

declare global {
  interface Window {
    reins?: Bridge;
  }
}

type Methods = { [M in MethodName]: (input: Input<M>) => Promise<Reply<Output<M>>> };

function desktopTransport(bridge: Bridge): Transport {
  const methods: Methods = bridge;
  return {
    call: (method, input) => methods[method](input),
    listen(onEvent, onConnection) {
      bridge.subscribe(onEvent);
      onConnection('open');
    },
  };
}

const ownTransport = () => (window.reins ? desktopTransport(window.reins) : browserTransport());

export const transport = document.documentElement.hasAttribute('data-hub') ? hubTransport : ownTransport();

/** Asks the control plane, and throws its message when it refuses. */
export async function call<M extends MethodName>(method: M, input: Input<M>): Promise<Output<M>> {
  const reply = await transport.call(method, input);
  if (!reply.ok) throw new Error(reply.message);
  return reply.value;
}
