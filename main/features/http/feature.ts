import type { originMethods } from '../../../shared/console/connections';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import { destinationOf, requestPart } from '../../core/policy/request-part';
import type { Needs } from '../services';
import { httpRequest } from './http-request';
import { Origins } from './origins';

export function startHttp(
  needs: Needs<'state' | 'vault' | 'trail' | 'clock' | 'preferences' | 'ownPort' | 'changes'>,
): Feature {
  const origins = new Origins(needs, needs.changes.notifier('origins'));
  const methods: Handlers<typeof originMethods> = {
    origins: () => origins.views(),
    saveCredential: (credential, by) => origins.saveCredential(credential, by),
    removeCredential: ({ name }, by) => origins.removeCredential(name, by),
    setFallback: ({ origin, fallback }, by) => origins.setFallback(origin, fallback, by),
  };
  return {
    actions: {
      'http/request': {
        reins: httpRequest({ ...needs, origins }),
        client: ({ url, method = 'GET' }, context) => ({
          summary: `fetch ${url}`,
          parts: [requestPart(destinationOf(url), method, needs.ownPort())],
          prepare: () => context.handOver([{ kind: 'code', label: 'URL', text: url }]),
        }),
      },
    },
    methods,
  };
}
