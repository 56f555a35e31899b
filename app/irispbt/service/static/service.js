// Calls the service. Whatever goes wrong on the way there or back becomes a Failure that says what to do.
// A request is {path, files, fields}: a form with those fields or, if it has none, one file as the whole body.

import { byId } from "./elements.js";

const PATIENCE_SECONDS = 90; // well past the 30 that the service allows an upload
const SETTINGS_PATIENCE_SECONDS = 10; // a result can be shown without them
const WRONG_KEY = "That API key is wrong. Check it, and enter it again.";
const PROXY_ADVICE = {
  413: "The upload is too large for a proxy on the way to the service. Send fewer or smaller files.",
  429: "There have been too many requests.",
  502: "A proxy could not reach the service. Try again shortly.",
  503: "The service is unavailable.",
  504: "The service did not answer a proxy in time. Try again shortly.",
};

export const SAMPLE_PATH = "static/sample.png";
export class Sample extends File {}

export class Failure extends Error {
  // `code` and `reason` are those of the service's problem, if it sent one.
  constructor(message, { code, reason } = {}) {
    super(message);
    Object.assign(this, { code, reason });
  }
}

export function post({ path, files, fields }, query, signal) {
  const form = new FormData();
  fields?.forEach((field, index) => form.append(field, files[index]));
  const options = { method: "POST", body: fields ? form : files[0], headers: authorization(), signal };
  return call(`${path}?${new URLSearchParams(query)}`, options);
}

export async function fetchSample(signal) {
  return new Sample([await call(SAMPLE_PATH, { signal, type: "image/png" })], "sample.png");
}

// Null if they cannot be had.
export function fetchSettings(signal) {
  return call("settings", { signal, seconds: SETTINGS_PATIENCE_SECONDS }).catch(() => null);
}

// The service looks at the key first, so it calls a request with no image bad only if the key is good.
export async function checkKey(signal) {
  try {
    await post({ path: "segment", files: [] }, {}, signal);
  } catch (failure) {
    if (failure.code !== "bad_request") throw failure;
  }
}

function authorization() {
  const key = byId("key").value.trim();
  try {
    return new Headers(key ? { Authorization: `Bearer ${key}` } : {});
  } catch {
    throw new Failure(WRONG_KEY, { code: "unauthorized" }); // it has letters that no header can carry
  }
}

async function call(path, { signal, type = "application/json", seconds = PATIENCE_SECONDS, ...options }) {
  const deadline = AbortSignal.timeout(1000 * seconds);
  try {
    const response = await fetch(path, { ...options, signal: signal ? AbortSignal.any([signal, deadline]) : deadline });
    if (!response.ok || !isOfType(response, type)) throw await refusal(response, options.headers?.has("Authorization"));
    return await (type === "application/json" ? response.json() : response.blob());
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (deadline.aborted) throw new Failure(`The service did not answer in ${seconds} seconds. Try again.`);
    throw new Failure("The connection to the service failed. Check the network, and try again.");
  }
}

async function refusal(response, hadKey) {
  const { status, headers } = response;
  const problem = isOfType(response, "application/problem+json") ? await response.json() : {};
  if (problem.code === "unauthorized") return new Failure(hadKey ? WRONG_KEY : "Enter an API key.", problem);
  const advice = PROXY_ADVICE[status] ?? "Something other than the service answered. Reload the page, and try again.";
  const sentences = [problem.detail || `${advice} (HTTP ${status})`];
  const [wait, id] = [Number(headers.get("Retry-After")), headers.get("X-Request-ID")];
  if (wait) sentences.push(`Try again in ${wait} s.`);
  if (id && status >= 500) sentences.push(`Request id: ${id}`);
  return new Failure(sentences.join(" "), problem);
}

const isOfType = (response, type) => response.headers.get("Content-Type")?.startsWith(type);
