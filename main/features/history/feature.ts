import type { Feature } from '../../core/features';
import type { Needs } from '../services';
import { Brake } from './brake';
import { Editor } from './editor';
import { HistoryThread } from './history-thread';
import { historyHandlers } from './methods';
import { News } from './news';
import { Observer } from './observer';
import { takingBack } from './take-back';

export type { Brake } from './brake';
export type { Edit, Editor } from './editor';
export type { Observer, Watch } from './observer';

export interface History extends Feature {
  /** Makes a file tool's changes, so that they can be undone. */
  editor: Editor;
  /** Records what a command or a client's own tool changes, so that it can be undone. */
  observer: Observer;
  brake: Brake;
  /** Drops what is kept of these traces' changes. */
  forget(traces: string[]): Promise<void>;
}

/** G9: what actions changed, and taking it back. */
export function startHistory(
  needs: Needs<
    | 'host'
    | 'dataFolder'
    | 'db'
    | 'state'
    | 'keys'
    | 'clock'
    | 'log'
    | 'trail'
    | 'changes'
    | 'redactor'
    | 'reader'
    | 'gate'
    | 'aside'
    | 'listings'
  >,
): History {
  const history = new HistoryThread(needs);
  const onChange = needs.changes.notifier('history');
  const observer = new Observer(history, onChange);
  const news = new News(needs.state.collection('history-news'), needs.clock);
  needs.trail.events.on('appended', (_, event) => {
    // A command has exited by the time that it asks to keep something, and the answer can take hours.
    if ('trace' in event && event.trace.action === 'tool/exec/keep' && event.trace.parent_id !== undefined)
      history.tell('setWaiting', event.trace.parent_id, event.type === 'trace.asked');
    if (event.type === 'audit.pruned') history.tell('forget', { before: Date.parse(String(event.before)) });
  });
  return {
    editor: new Editor(observer, needs.aside, needs.listings),
    observer,
    brake: new Brake(history),
    async forget(traces) {
      if (history.inUse) await history.call('forget', { traces });
      onChange();
    },
    actions: takingBack(history, news, onChange),
    methods: historyHandlers(history, needs),
    newsFor: ({ id }) => news.take(id),
    open() {
      history
        .tidy()
        .then((rollbacks) => rollbacks.forEach(({ session, paths }) => news.add(session, paths)))
        .catch((error: unknown) => needs.log.explain(error, "history's recovery"));
    },
    close: () => history.close(),
  };
}
