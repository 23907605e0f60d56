/** The service answered, and not with what was asked for. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/**
 * Fetches a path below the page. It throws a Refusal, or another error if no answer came in time.
 * @param {string} path
 * @param {{seconds?: number, headers?: Record<string, string>}} options
 */
export async function get(path, { seconds = 10, headers = {} } = {}) {
  const patience = new AbortController();
  setTimeout(() => patience.abort(), 1000 * seconds);
  // The document's own address may hold a password, which fetch refuses.
  const url = new URL(path, location.origin + location.pathname);
  const response = await fetch(url, { signal: patience.signal, headers: { "X-Requested-With": "fetch", ...headers } });
  if (response.status < 400) return response;
  const plain = response.headers.get("Content-Type")?.startsWith("text/plain"); // a proxy may send a whole page
  throw new Refusal(response.status, plain ? (await response.text()).trim() : response.statusText);
}
