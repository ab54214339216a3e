import { ReinsError } from '../../../shared/errors';
import { LOOPBACK_HOST } from './http';

/** A URL that a credential may be sent to: HTTPS except on loopback, with nothing in it that could hold or leak one. */
export function credentialUrl(written: string): URL {
  const refuse = (fault: string) =>
    new ReinsError('INVALID_PARAMS', `That URL cannot be given a credential: ${fault}.`);
  if (!URL.canParse(written)) throw refuse('it is not a full URL, such as https://example.com');
  const url = new URL(written);
  if (url.protocol !== 'https:' && !(url.protocol === 'http:' && LOOPBACK_HOST.test(url.host))) {
    throw refuse('it must use HTTPS, except on loopback');
  }
  if (url.username || url.password) throw refuse('it has userinfo');
  if (/[?#]/.test(written)) throw refuse('it has a query or a fragment');
  return url;
}
