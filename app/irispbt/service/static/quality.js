// Shows the score and each quality measure against the range that passes.

import { byId } from "./drawing.js";

export function showQuality({ acceptable, issues, warnings, ...measures }, ranges) {
  byId("issues").replaceChildren(...issues.map((issue) => element("li", issue.message)));
  byId("warnings").replaceChildren(...warnings.map((warning) => element("li", `Could be better: ${warning.message}`)));
  byId("measures").replaceChildren(...Object.entries(measures).map(([name, value]) => row(name, value, ranges[name])));
}

function row(name, value, range) {
  const label = element("th", name[0].toUpperCase() + name.slice(1).replaceAll("_", " "));
  label.scope = "row";
  const tableRow = element("tr");
  tableRow.append(label, element("td", value?.toFixed(1) ?? "–"), element("td", needs(range)), verdict(value, range));
  return tableRow;
}

function needs(range) {
  if (!range) return "–";
  return range.max === null ? `≥ ${range.min}` : `${range.min} to ${range.max}`;
}

function verdict(value, range) {
  if (value === null) return element("td", "Not measured");
  if (!range) return element("td", "–");
  if (value < range.min) return range.blocks ? element("td", "Too low", "bad") : element("td", "Low");
  if (value > (range.max ?? Infinity)) return range.blocks ? element("td", "Too high", "bad") : element("td", "High");
  return element("td", "Passes", "good");
}

function element(tag, textContent = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}
