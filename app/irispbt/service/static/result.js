// Shows what a task found.

import { eyeCard, verdictOn } from "./card.js";
import { curlCommand } from "./command.js";
import { drawFrame } from "./drawing.js";
import { byId, element } from "./elements.js";
import { Sample } from "./service.js";

export function showResult({ eyes, pairs, request }, ranges, needsKey) {
  byId("comparison").hidden = !pairs;
  byId("pairs").replaceChildren(...(pairs ?? []).map(pairItem));
  const hasFrame = request?.path === "segment/eyes" && eyes.length > 1 && eyes[0].result.image_png;
  byId("frame").toggleAttribute("hidden", !hasFrame);
  if (hasFrame) drawFrame(byId("frame"), eyes.map((eye) => eye.result));
  byId("eyes").replaceChildren(...eyes.map((eye) => eyeCard(eye, ranges)));
  showCommand(request, needsKey);
  byId("result").hidden = false;
}

// Its text and its tone.
export function summary({ eyes, pairs }) {
  if (pairs) {
    const matches = pairs.filter((pair) => pair.match).length;
    const text = pairs.length === 1 ? `${matchVerdict(pairs[0])}.` : `Pairs that match: ${matches} of ${pairs.length}.`;
    return [text, matches ? "good" : "bad"];
  }
  if (eyes.length === 1) return verdictOn(eyes[0]);
  const good = eyes.filter((eye) => eye.result?.quality.acceptable).length;
  return [`Eyes good enough to enroll: ${good} of ${eyes.length}.`, good === eyes.length ? "good" : "bad"];
}

export async function copyCommand() {
  getSelection().selectAllChildren(byId("curl"));
  try {
    await navigator.clipboard.writeText(byId("curl").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    // Browsers give a page no clipboard over plain HTTP, except on localhost.
    byId("copy").textContent = "Selected: press Ctrl+C";
  }
}

const matchVerdict = ({ match }) => (match ? "The same eye" : "No match");

function pairItem(pair) {
  const [first, second] = pair.eyes;
  const rotation = pair.match ? `, rotation ${pair.rotation.toFixed(1)}°` : ""; // it means nothing otherwise
  const item = element("li");
  item.append(
    element("strong", matchVerdict(pair), pair.match ? "good" : "bad"),
    ` (distance ${pair.distance.toFixed(3)}${rotation})`,
    element("div", first.name),
    element("div", second.name),
  );
  return item;
}

function showCommand(request, needsKey) {
  const command = request && curlCommand(request, needsKey);
  byId("terminal").hidden = !command;
  if (!command) return;
  byId("curl").textContent = command;
  byId("folder-hint").hidden = request.files.every((file) => file instanceof Sample);
  byId("key-hint").hidden = !needsKey;
  byId("copy").textContent = "Copy the command";
}
