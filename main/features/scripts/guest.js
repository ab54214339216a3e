// Runs inside QuickJS, before the script. It gives the script its globals, and the worker its ways back in.

/**
 * @param {{ log(text: string): void, build(json: string): string, invoke(uri: string): number,
 *   setTimer(ms: number): number, clearTimer(id: number): void, done(json: string): void, fail(json: string): void }} host
 */
export function guest(host) {
  /** @type {Map<number, (json: string) => void>} */
  const waiting = new Map();
  const { parse, stringify } = JSON;

  /** @param {unknown} stack */
  const lineIn = (stack) => Number(/script:(\d+)/.exec(String(stack))?.[1]) || undefined;

  /** @type {Record<string, ErrorConstructor>} */
  const errors = {};
  for (const name of ['URIInvalidError', 'PermissionDeniedError', 'TimeoutError', 'ActionError']) {
    errors[name] = /** @type {ErrorConstructor} */ (class extends Error {});
    errors[name].prototype.name = name;
  }

  /** @param {{ status: string, code: string, message: string, violation?: string }} result @param {string} uri @param {unknown} stack */
  function errorOf(result, uri, stack) {
    const { status, code, message } = result;
    const denied = status === 'denied';
    const name =
      code === 'URI_INVALID'
        ? 'URIInvalidError'
        : code === 'TIMEOUT'
          ? 'TimeoutError'
          : denied
            ? 'PermissionDeniedError'
            : 'ActionError';
    const policy = denied
      ? // eslint-disable-next-line no-restricted-syntax -- This is an intent's URI.
        { authority: uri.split('/')[2], violation: result.violation ?? message }
      : undefined;
    return Object.assign(new (errors[name] ?? Error)(message), {
      code,
      uri,
      policy,
      result,
      stack,
      line: lineIn(stack),
    });
  }

  /** @param {unknown} value */
  function show(value) {
    try {
      return typeof value === 'object' && !(value instanceof Error) ? stringify(value) : String(value);
    } catch {
      return String(value);
    }
  }

  /** @param {unknown} thrown */
  function fail(thrown) {
    // When memory has run out, QuickJS may be unable to make the error itself, and throws null.
    const {
      name = 'Error',
      message = thrown === null ? 'out of memory' : show(thrown),
      stack,
      code,
      uri,
      policy,
    } = Object(thrown);
    host.fail(
      stringify({ name: String(name), message: String(message), line: lineIn(stack), code, uri, policy }),
    );
  }

  const log = (/** @type {unknown[]} */ ...values) => host.log(values.map(show).join(' '));
  Object.assign(globalThis, errors, {
    console: { log, info: log, warn: log, error: log, debug: log },
    /** @param {(...args: unknown[]) => unknown} callback @param {unknown} ms @param {unknown[]} args */
    setTimeout(callback, ms, ...args) {
      const id = host.setTimer(Number(ms) || 0);
      waiting.set(id, () => watch(callback(...args)));
      return id;
    },
    /** @param {number} id */
    clearTimeout(id) {
      waiting.delete(id);
      host.clearTimer(Number(id));
    },
    ponytail: {
      /** @param {unknown} parts */
      build(parts) {
        const { uri, ...failure } = parse(host.build(stringify(parts) ?? '{}'));
        if (!uri) throw errorOf(failure, '', new Error().stack);
        return uri;
      },
      /** @param {unknown} written */
      invoke(written) {
        const [uri, { stack }] = [String(written), new Error()];
        const id = host.invoke(uri);
        return new Promise((resolve, reject) =>
          waiting.set(id, (json) => {
            const result = parse(json);
            if (result.status === 'ok') resolve(result);
            else reject(errorOf(result, uri, stack));
          }),
        );
      },
    },
  });

  /** @param {unknown} value */
  function watch(value) {
    if (value instanceof Promise) value.catch(fail);
  }

  return {
    /** @param {(watch: (value: unknown) => void) => Promise<unknown>} body */
    start: (body) => watch(body(watch).then((value) => host.done(stringify(value) ?? 'null'))),
    /** @param {number} id @param {string} json */
    resume(id, json) {
      const callback = waiting.get(id);
      waiting.delete(id);
      try {
        callback?.(json);
      } catch (thrown) {
        fail(thrown);
      }
    },
  };
}
