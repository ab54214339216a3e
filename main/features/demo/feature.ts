import type { demoMethods } from '../../../shared/console/demo';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { PagesFeature } from '../pages/feature';
import type { Needs } from '../services';
import { Demo } from './demo';

export function startDemo(
  needs: Needs<'agents' | 'workspaces' | 'http' | 'host' | 'changes'>,
  pages: PagesFeature,
): Feature & { demo: Demo } {
  const demo = new Demo({ ...needs, pagesOf: pages.countOf });
  const methods: Handlers<typeof demoMethods> = {
    startDemo: (_, by) => demo.start(by),
    openDemoPage: () => (demo.url === undefined ? undefined : needs.host.openInBrowser?.(demo.url)),
  };
  return { demo, methods, status: () => ({ demoUrl: demo.url }), close: () => demo.close() };
}
