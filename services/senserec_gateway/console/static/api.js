// Calls to the gateway. Paths are relative, so that a proxy may serve it under a prefix.

import { credential, signOut } from "./session.js";

const TRANSIENT = [0, 429, 502, 503, 504]; // 0 stands for no answer
const FIRST_RETRY_MILLISECONDS = 250;
const LAST_RETRY_MILLISECONDS = 4000;

const problem = (status, message, code) => Object.assign(new Error(message), { status, code });

/** `once` is the Idempotency-Key, with which a write can be sent again safely. */
export async function call(method, path, { body, query, key, once, signal } = {}) {
  const headers = { Authorization: `Bearer ${key ?? credential()}` };
  const search = String(new URLSearchParams(query));
  const isFile = body instanceof Blob;
  if (body) headers["Content-Type"] = isFile ? "application/octet-stream" : "application/json";
  if (once) headers["Idempotency-Key"] = once;
  const request = { method, headers, signal, body: isFile ? body : JSON.stringify(body) };
  let response, text;
  try {
    response = await fetch(search ? `${path}?${search}` : path, request);
    text = await response.text();
  } catch {
    throw problem(0, "senserec is not answering. Check the network, and that it is running.");
  }
  if (response.status === 204) return null;
  const answer = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null;
  if (response.ok && answer) return answer;
  if (response.status === 401 && key === undefined)
    signOut("Your session has ended. Sign in again.");
  const message = answer?.detail ?? `The server answered ${response.status}.`;
  throw problem(response.status, message, answer?.code);
}

export const get = (path, query) => call("GET", path, { query });
export const post = (path, body) => call("POST", path, { body });
export const pathOf = (collection) => `v1/collections/${encodeURIComponent(collection)}`;
export const isOpen = (job) => job.status === "queued" || job.status === "running";
export const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

// `crypto.randomUUID` is missing on pages that come over plain HTTP.
export const newIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Send until senserec takes or refuses it. A lost answer says nothing of the write's fate.
 * It gives up once `signal` has aborted. */
export async function insist(send, waiting = () => {}, signal = null) {
  for (let wait = FIRST_RETRY_MILLISECONDS; ; wait = Math.min(2 * wait, LAST_RETRY_MILLISECONDS)) {
    try {
      return await send();
    } catch (error) {
      if (!TRANSIENT.includes(error.status)) throw error;
      waiting(error);
    }
    await pause(wait);
    signal?.throwIfAborted();
  }
}
