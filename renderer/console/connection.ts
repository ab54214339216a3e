import type { ConsoleEvent, Input, MethodName, Output, Reply } from '../../shared/console/contract';

export type Connection = 'connecting' | 'open' | 'lost' | 'link-used' | 'signed-out';

export interface Transport {
  call<M extends MethodName>(method: M, input: Input<M>): Promise<Reply<Output<M>>>;
  listen(onEvent: (event: ConsoleEvent) => void, onConnection: (connection: Connection) => void): void;
}
