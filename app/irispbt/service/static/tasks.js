// Turns files into eyes. Each task gives {eyes, request}, where the request is the one to repeat in a terminal.
// An eye is the API's EyeResult, with its `name`, its `file`, and the `request` and `index` that it came from.

import { capitalised } from "./elements.js";
import { Failure, post } from "./service.js";

const RECORD_SIGNATURE = "IIR\0";
const OUTPUTS = "normalized,template";

export async function findEyes(file, signal) {
  const request = { path: (await isRecord(file)) ? "segment/record" : "segment/eyes", files: [file] };
  const { results } = await post(request, { include: `image,${OUTPUTS}` }, signal).catch((failure) => {
    // The service will not send a large frame once for each eye.
    if (failure.code !== "too_large") throw failure;
    return post(request, { include: `cropped,${OUTPUTS}` }, signal);
  });
  const eyes = results.map((eye, index) => {
    const name = `${file.name}: ${results.length > 1 ? `${index + 1}. ` : ""}${side(eye)}`;
    return { ...eye, name, file, request, index };
  });
  return { eyes, request };
}

export async function pickBest(files, signal) {
  const request = { path: "segment/best", files, fields: files.map(() => "image") };
  const result = await post(request, { include: `image,${OUTPUTS}` }, signal).catch((failure) => {
    if (failure.reason !== "multiple_eyes" && failure.code !== "bad_request") throw failure;
    throw new Failure("The best is picked among frames of one eye. Give a file that holds two eyes on its own.");
  });
  const eye = { eye: result.side, eye_is_guess: true, result, file: files[result.frame], request };
  return { eyes: [{ ...eye, name: `${eye.file.name}: ${side(eye)}, the best of ${files.length} files` }], request };
}

// By templates, so that each eye of a frame or a record can be compared. The result also has `pairs`.
export async function compareFiles(files, signal) {
  if (files.length !== 2) throw new Failure(`A comparison takes two files, and you gave ${files.length}.`);
  const fields = ["first", "second"];
  const [firsts, seconds] = await Promise.all(files.map((file) => segmentedEyes(file, signal)));
  const pairs = [];
  for (const pair of firsts.flatMap((first) => seconds.map((second) => [first, second]))) {
    const templates = pair.map((eye) => blobOf(eye.result.template));
    pairs.push({ eyes: pair, ...(await post({ path: "compare", files: templates, fields }, {}, signal)) });
  }
  const eyes = [...firsts, ...seconds];
  return { eyes, pairs, request: eyes.length === 2 ? { path: "compare", files, fields } : null };
}

// `options` are the API's: record_kind, eye and max_bytes.
export async function fetchRecord({ request, index }, options) {
  const reply = await post(request, { include: "record", ...options });
  return blobOf((reply.results?.[index].result ?? reply).record);
}

async function segmentedEyes(file, signal) {
  try {
    const { eyes } = await findEyes(file, signal);
    if (!eyes.some((eye) => eye.result)) throw new Failure(eyes[0].problem.detail);
    return eyes.filter((eye) => eye.result);
  } catch (failure) {
    throw new Failure(`${file.name}: ${failure.message}`, failure);
  }
}

async function isRecord(file) {
  try {
    return (await file.slice(0, RECORD_SIGNATURE.length).text()) === RECORD_SIGNATURE;
  } catch {
    throw new Failure("That cannot be read as a file. If it is a folder, give the files in it.");
  }
}

function side({ eye, eye_is_guess }) {
  if (eye === "unknown") return "Eye of unknown side";
  return eye_is_guess ? `Probably the ${eye} eye` : `${capitalised(eye)} eye`;
}

const blobOf = (base64) => new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
