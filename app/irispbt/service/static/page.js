// Takes an image from the user, sends it, and shows the reply. Text is only ever set as text.

import { byId, draw, pngUrl } from "./drawing.js";
import { showQuality } from "./quality.js";

const SEGMENT_URL = new URL("segment", document.baseURI);
const settings = fetch("settings").then((response) => response.json());
let lastFile;
let underWay = new AbortController();

async function segment(file) {
  if (!file) return;
  lastFile = file;
  underWay.abort();
  const { signal } = (underWay = new AbortController());
  byId("result").hidden = true;
  say(`Segmenting ${file.name}…`);
  try {
    const key = byId("key").value.trim();
    const headers = key ? { Authorization: `Bearer ${key}` } : {};
    const request = { method: "POST", body: file, headers, signal };
    const response = await fetch(`${SEGMENT_URL}?include=image,normalized`, request);
    const reply = await response.json();
    if (response.ok) show(file.name, reply, await settings);
    else refuse(reply);
  } catch {
    if (!signal.aborted) say("The image could not be sent. Check the connection and the key, and try again.", "bad");
  }
}

function show(name, reply, { keys_required, quality_ranges }) {
  draw(reply);
  showQuality(reply.quality, quality_ranges);
  byId("name").textContent = name;
  byId("download").href = pngUrl(reply.mask_png);
  byId("download").download = `${name.replace(/\.[^.]*$/, "")}-mask.png`;
  byId("curl").textContent = curlCommand(name, keys_required);
  byId("copy").textContent = "Copy the command";
  byId("result").hidden = false;
  const confidence = `Confidence ${(100 * reply.confidence).toFixed(1)}%.`;
  if (reply.quality.acceptable) say(`Good enough to enroll. ${confidence}`, "good");
  else say(`Segmented, but not good enough to enroll. ${confidence}`, "bad");
}

function refuse(problem) {
  if (problem.code !== "unauthorized") return say(problem.detail, "bad");
  say("Enter a valid API key.", "bad");
  byId("key").focus();
}

function say(text, tone = "") {
  byId("status").textContent = text;
  byId("status").className = tone;
}

// The key is left to a shell variable, so that it is neither on the screen nor in the clipboard.
function curlCommand(name, keysRequired) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const key = keysRequired ? ' -H "Authorization: Bearer $API_KEY"' : "";
  return `curl${key} --data-binary ${quoted(`@./${name}`)} ${quoted(`${SEGMENT_URL}?include=normalized`)}`;
}

async function copyCommand() {
  getSelection().selectAllChildren(byId("curl"));
  try {
    await navigator.clipboard.writeText(byId("curl").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    // Browsers give a page no clipboard over plain HTTP, except on localhost.
    byId("copy").textContent = "Selected: press Ctrl+C";
  }
}

byId("choose").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  segment(target.files[0]);
  target.value = ""; // so that the same file can be picked again
};
byId("sample").onclick = async () => {
  const response = await fetch("static/sample.png");
  segment(new File([await response.blob()], "sample.png"));
};
byId("key-form").onsubmit = (event) => {
  event.preventDefault();
  segment(lastFile);
};
byId("copy").onclick = copyCommand;
for (const toggle of document.querySelectorAll("[data-layer]")) {
  toggle.onchange = () => byId(toggle.dataset.layer).classList.toggle("off", !toggle.checked);
}

addEventListener("paste", (event) => segment(event.clipboardData.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") segment(event.dataTransfer.files[0]);
  });
}

byId("key-form").hidden = !(await settings).keys_required;
