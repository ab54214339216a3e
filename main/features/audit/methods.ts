import type { traceMethods } from '../../../shared/console/traces';
import type { Handlers } from '../../core/console/handlers';
import { expandHome } from '../../platform/user-folders';
import type { Needs } from '../services';
import type { BundleViewer } from './bundle-viewer';
import type { Evidence } from './evidence';
import type { Exports } from './exports';

interface Services extends Needs<'reader' | 'host'> {
  viewer: BundleViewer;
  evidence: Evidence;
  exports: Exports;
}

export function traceHandlers({
  reader,
  viewer,
  evidence,
  exports,
  host,
}: Services): Handlers<Omit<typeof traceMethods, 'eraseTrace'>> {
  const readerOf = (bundle?: string) => (bundle === undefined ? reader : viewer.readerOf(bundle));
  return {
    traces: ({ bundle, limit, before, filter }) => readerOf(bundle).page(limit, before, filter),
    traceCount: ({ bundle, filter }) => readerOf(bundle).thread.use((trail) => trail.count(filter)),
    trace: async ({ bundle, id }) => (await readerOf(bundle).find(id)) ?? null,
    traceFacets: ({ bundle }) => readerOf(bundle).thread.use((trail) => trail.facets()),
    auditEvents: ({ bundle, limit, before, ...period }) =>
      readerOf(bundle).thread.use((trail) => trail.events(period, limit, before)),
    overview: ({ bundle, filter, zone = Intl.DateTimeFormat().resolvedOptions().timeZone }) =>
      readerOf(bundle).thread.use((trail) => trail.overview(filter, zone)),

    chainState: () => evidence.state(),
    verifyChain: async () => void (await evidence.verify()),
    exportJob: () => exports.job ?? null,
    startExport: (choice, by) => exports.start(choice, by),
    cancelExport: () => exports.cancel(),
    async openBundle(input) {
      const file = input.file ?? (await host.pickFile?.({}));
      return file ? viewer.open(expandHome(file)) : null;
    },
    closeBundle: ({ id }) => viewer.close(id),
  };
}
