import type { demoMethods } from '../../../shared/console/demo';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { PagesFeature } from '../pages/feature';
import type { RulesFeature } from '../rules/feature';
import { Demo, type DemoNeeds } from './demo';

export function startDemo(
  needs: DemoNeeds,
  pages: PagesFeature,
  rules: RulesFeature,
): Feature & { demo: Demo } {
  const demo = new Demo({ ...needs, pagesOf: pages.countOf, removeRulesOf: rules.removeRulesOf });
  const methods: Handlers<typeof demoMethods> = {
    startDemo: (_, by) => demo.start(by),
    endDemo: () => demo.close(),
    openDemoPage: () => (demo.url === undefined ? undefined : needs.host.openInBrowser?.(demo.url)),
  };
  return {
    demo,
    methods,
    status: () => ({ demoUrl: demo.url, demoSession: demo.session }),
    open: () => demo.removeWorkspace(),
    close: () => demo.close(),
  };
}
