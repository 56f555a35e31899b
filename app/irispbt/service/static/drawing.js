// Draws results. An SVG's units are the image's pixels, with (0, 0) at the centre of the first.

import { pngUrl } from "./elements.js";

const LID_REACH = 1.25; // in iris radii, to either side of the iris's centre
const CROP = { width: 3.2, height: 2.4 }; // in iris radii, as ISO 19794-6 has it
const SMALL_IRIS = 1 / 12; // of the frame's longer side. An iris of a smaller radius is shown in close-up
const LABEL_SIZE = 1 / 24; // of the frame's longer side
let masksDrawn = 0;

export function drawEye(card, result) {
  const set = (selector, attributes) => setAttributes(card.querySelector(selector), attributes);
  const { image, iris, image_png, cropped_png } = result;
  const [frame, crop] = [frameBox(image), cropBox(iris)];
  const isWhole = image_png && iris.radius >= SMALL_IRIS * Math.max(image.width, image.height);
  const id = `mask-${masksDrawn++}`;
  set(".view", { viewBox: viewBox(isWhole ? frame : crop) });
  set(".eye-image", { href: pngUrl(image_png ?? cropped_png), ...(image_png ? frame : crop) });
  set("mask", { id });
  set(".mask-image", { href: pngUrl(result.mask_png), ...frame });
  set(".mask-layer", { mask: `url(#${id})`, ...frame });
  for (const name of ["pupil", "iris"]) set(`.${name}`, circle(result[name]));
  for (const [name, lid] of Object.entries(result.eyelids)) set(`.${name}-lid`, { d: lid ? lidPath(lid, iris) : "" });
  set(".strip", { src: pngUrl(result.normalized_png) });
  set(".strip-mask", { src: pngUrl(result.normalized_mask_png) });
}

// The results are all of one frame, and are numbered from 1.
export function drawFrame(svg, results) {
  const [{ image, image_png }] = results;
  const size = LABEL_SIZE * Math.max(image.width, image.height);
  const marks = results.flatMap(({ iris }, index) => [
    shape("circle", circle(iris)),
    shape("text", { x: iris.x + 1.1 * iris.radius, y: iris.y + size / 3, "font-size": size }, index + 1),
  ]);
  setAttributes(svg, { viewBox: viewBox(frameBox(image)) });
  svg.replaceChildren(shape("image", { href: pngUrl(image_png), ...frameBox(image) }), ...marks);
}

const frameBox = ({ width, height }) => ({ x: -0.5, y: -0.5, width, height });
const viewBox = ({ x, y, width, height }) => `${x} ${y} ${width} ${height}`;
const circle = ({ x, y, radius }) => ({ cx: x, cy: y, r: radius });

function cropBox({ x, y, radius }) {
  const [width, height] = [Math.round(CROP.width * radius), Math.round(CROP.height * radius)];
  return { x: Math.round(x - (width - 1) / 2) - 0.5, y: Math.round(y - (height - 1) / 2) - 0.5, width, height };
}

// A parabola is exactly a quadratic Bézier curve, whose control point is where the end tangents meet.
function lidPath({ a, b, c }, iris) {
  const reach = LID_REACH * iris.radius;
  const [left, right] = [iris.x - reach, iris.x + reach];
  const y = (x) => a * (x - b) ** 2 + c;
  return `M ${left} ${y(left)} Q ${iris.x} ${y(left) + 2 * a * (left - b) * reach} ${right} ${y(right)}`;
}

function shape(tag, attributes, textContent = "") {
  const made = Object.assign(document.createElementNS("http://www.w3.org/2000/svg", tag), { textContent });
  setAttributes(made, attributes);
  return made;
}

function setAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
}
