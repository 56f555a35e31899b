// Takes files and a key from the user, and runs one task at a time: a new one ends the one under way.

import { byId, say } from "./elements.js";
import { copyCommand, showResult, summary } from "./result.js";
import { checkKey, fetchSample, fetchSettings } from "./service.js";
import { compareFiles, findEyes, pickBest } from "./tasks.js";

const status = byId("status");
let underWay = new AbortController();
let unanswered; // the source of files that is tried again once there is a key
let firstToCompare = []; // a file that waits for its second

async function run(doing, work) {
  underWay.abort();
  const { signal } = (underWay = new AbortController());
  say(status, doing);
  try {
    await work(signal);
  } catch (failure) {
    if (signal.aborted) return;
    say(status, failure.message, "bad");
    if (failure.code !== "unauthorized") return;
    byId("key-form").hidden = false;
    byId("key").focus();
  }
}

// `source` gives the files. The sample's has to fetch it, which is thus ended with the rest of the task.
function examine(source) {
  unanswered = source;
  byId("result").hidden = true;
  run("Segmenting…", async (signal) => {
    const files = [...firstToCompare, ...(await source(signal))];
    const isComparing = byId("comparing").checked;
    const task = isComparing ? compareFiles : pickBest;
    const found = await (files.length === 1 ? findEyes(files[0], signal) : task(files, signal));
    const settings = await fetchSettings(signal);
    signal.throwIfAborted();
    unanswered = null;
    firstToCompare = isComparing && files.length === 1 ? files : [];
    showResult(found, settings?.quality_ranges, settings?.keys_required ?? Boolean(byId("key").value));
    say(status, ...(firstToCompare.length ? ["Now give the file to compare it with."] : summary(found)));
  });
}

function take([...files]) {
  if (files.length > 1) firstToCompare = [];
  if (files.length) examine(() => files);
}

byId("choose").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  take(target.files);
  target.value = ""; // so that the same file can be picked again
};
byId("sample").onclick = () => examine(async (signal) => [await fetchSample(signal)]);
byId("task").onchange = () => {
  underWay.abort();
  [unanswered, firstToCompare] = [null, []];
  byId("result").hidden = true;
  say(status, "");
};
byId("key-form").onsubmit = (event) => {
  event.preventDefault();
  if (unanswered) return examine(unanswered);
  run("Checking the key…", async (signal) => {
    await checkKey(signal);
    say(status, "The key is accepted.", "good");
  });
};
byId("copy").onclick = copyCommand;

addEventListener("paste", (event) => take(event.clipboardData.files));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") take(event.dataTransfer.files);
  });
}

fetchSettings().then((settings) => {
  if (settings?.keys_required) byId("key-form").hidden = false;
});
