// One eye's card: its verdict, its pictures, its quality and its downloads.

import { drawEye } from "./drawing.js";
import { byId, element, pngUrl, say } from "./elements.js";
import { showQuality } from "./quality.js";
import { fetchRecord } from "./tasks.js";

const DOWNLOAD_SECONDS = 60; // for the browser to start saving a record, before its memory is freed

export function eyeCard(eye, ranges) {
  const card = document.importNode(byId("eye-template").content.firstElementChild, true);
  card.querySelector(".name").textContent = eye.name;
  say(card.querySelector(".verdict"), ...verdictOn(eye));
  if (eye.result) {
    drawEye(card, eye.result);
    showQuality(card, eye.result.quality, ranges);
    offerDownloads(card, eye);
  } else {
    for (const findings of card.querySelectorAll(".findings")) findings.remove();
  }
  return card;
}

// Its text and its tone.
export function verdictOn({ result, problem }) {
  if (problem) return [problem.detail, "bad"];
  const { acceptable, score } = result.quality;
  const confidence = `Confidence ${(100 * result.confidence).toFixed(1)}%.`;
  const figures = score === null ? confidence : `Score ${score} of 100. ${confidence}`;
  if (acceptable) return [`Good enough to enroll. ${figures}`, "good"];
  return [`Segmented, but not good enough to enroll. ${figures}`, "bad"];
}

function offerDownloads(card, eye) {
  const [form, note] = [card.querySelector(".record"), card.querySelector("output")];
  const statedEye = eye.eye_is_guess ? "unknown" : eye.eye; // a guess does not go into a record unasked
  const stem = eye.file.name.replace(/\.[^.]*$/, "");
  const named = (side) => (side === "unknown" ? stem : `${stem}-${side}`);
  const mask = { href: pngUrl(eye.result.mask_png), download: `${named(statedEye)}-mask.png` };
  Object.assign(card.querySelector(".mask-link"), mask);
  form.elements.eye.value = statedEye;
  if (eye.kind === "cropped_masked") form.elements.record_kind.value = eye.kind;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const options = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
    say(note, "Writing the record…");
    try {
      const record = await fetchRecord(eye, options);
      save(record, `${named(options.eye)}.iso`);
      say(note, `The record has ${record.size.toLocaleString("en")} bytes.`);
    } catch (failure) {
      say(note, failure.message, "bad");
    }
  };
}

function save(blob, download) {
  const href = URL.createObjectURL(blob);
  Object.assign(element("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 1000 * DOWNLOAD_SECONDS);
}
