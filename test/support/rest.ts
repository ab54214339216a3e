/** A program that speaks REST with this token. */
export function restAt(baseUrl, token) {
  const send = async (path, init = {}, headers = {}) => {
    const response = await fetch(`${baseUrl}/ponytail/${path}`, {
      ...init,
      headers: { authorization: `Bearer ${token}`, ...headers },
    });
    return {
      http: response.status,
      retryAfter: response.headers.get('retry-after'),
      ...(await response.json()),
    };
  };
  return {
    invoke: (rest, headers) =>
      send('invoke', { method: 'POST', body: JSON.stringify({ uri: `ponytail://${rest}` }) }, headers),
    result: ({ request_id }, waitS = 30) => send(`requests/${request_id}?wait_s=${waitS}`),
  };
}
