// Shows the score and each quality measure against the range that passes.

import { capitalised, element } from "./elements.js";

// Each one's unit, and what it means. A no-break space keeps a unit beside its number.
const MEASURES = {
  score: ["", "How well this capture will match others of the same eye, from 0 to 100."],
  usable_iris_area: ["%", "The share of the iris that no lid, lash or reflection hides."],
  iris_radius: ["\u00a0px", "The iris's size in the image. It grows as the eye comes closer."],
  margin_adequacy: ["%", "The room between the iris and the nearest edge, of what the standard asks for."],
  sharpness: ["%", "Fine detail over the whole image. Blur lowers it."],
  iris_sclera_contrast: ["%", "How clearly the iris stands out from the white of the eye."],
  iris_pupil_contrast: ["%", "How clearly the pupil stands out from the iris."],
  grey_scale_utilisation: ["\u00a0bits", "The spread of the image's greys, from 0 to 8. Poor exposure lowers it."],
  pupil_dilation: ["%", "The pupil's radius as a share of the iris's."],
  concentricity: ["%", "How near the pupil's centre is to the iris's."],
  pupil_circularity: ["%", "How round the pupil's edge is."],
};

export function showQuality(card, quality, ranges) {
  const items = (faults, lead = "") => faults.map((fault) => element("li", lead + fault.message));
  card.querySelector(".issues").append(...items(quality.issues));
  card.querySelector(".warnings").append(...items(quality.warnings, "Could be better: "));
  card.querySelector("table").append(...Object.keys(MEASURES).map((name) => rows(name, quality[name], ranges?.[name])));
  card.querySelector(".no-ranges").hidden = Boolean(ranges);
}

function rows(name, value, range) {
  const [unit, meaning] = MEASURES[name];
  const [group, figures, explanation] = [element("tbody"), element("tr"), element("tr")];
  figures.append(
    Object.assign(element("th", capitalised(name.replaceAll("_", " "))), { scope: "row" }),
    element("td", value === null ? "–" : rounded(value, range) + unit),
    element("td", range ? needs(range) + unit : "–"),
    element("td", ...verdict(value, range)),
  );
  explanation.append(Object.assign(element("td", meaning, "note"), { colSpan: 4 }));
  group.append(figures, explanation);
  return group;
}

// To one decimal, unless that would carry it across a threshold.
function rounded(value, range) {
  const short = value.toFixed(1);
  return verdict(Number(short), range)[0] === verdict(value, range)[0] ? short : value;
}

const needs = ({ min, max }) => (max === null ? `≥\u00a0${min}` : `${min} to ${max}`);

// Its text and its tone.
function verdict(value, range) {
  if (value === null) return ["Not measured"];
  if (!range) return ["–"];
  if (value < range.min) return range.blocks ? ["Too low", "bad"] : ["Low"];
  if (value > (range.max ?? Infinity)) return range.blocks ? ["Too high", "bad"] : ["High"];
  return ["Passes", "good"];
}
