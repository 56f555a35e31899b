// Draws a reply. The SVG's units are the image's pixels, with (0, 0) at the centre of the first.

export const byId = (id) => document.getElementById(id);
export const pngUrl = (base64) => `data:image/png;base64,${base64}`;

const LID_REACH = 1.25; // in iris radii, to either side of the iris's centre

export function draw(reply) {
  const { width, height } = reply.image;
  setAttributes("view", { viewBox: `-0.5 -0.5 ${width} ${height}` });
  setAttributes("eye-image", { href: pngUrl(reply.image_png), width, height });
  setAttributes("mask-image", { href: pngUrl(reply.mask_png), width, height });
  for (const name of ["pupil", "iris"]) {
    setAttributes(name, { cx: reply[name].x, cy: reply[name].y, r: reply[name].radius });
  }
  for (const [name, lid] of Object.entries(reply.eyelids)) {
    setAttributes(`${name}-lid`, { d: lid ? lidPath(lid, reply.iris) : "" });
  }
  byId("strip").src = pngUrl(reply.normalized_png);
  byId("strip-mask").src = pngUrl(reply.normalized_mask_png);
}

// A parabola is exactly a quadratic Bézier curve, whose control point is where the end tangents meet.
function lidPath({ a, b, c }, iris) {
  const reach = LID_REACH * iris.radius;
  const [left, right] = [iris.x - reach, iris.x + reach];
  const y = (x) => a * (x - b) ** 2 + c;
  return `M ${left} ${y(left)} Q ${iris.x} ${y(left) + 2 * a * (left - b) * reach} ${right} ${y(right)}`;
}

function setAttributes(id, attributes) {
  for (const [name, value] of Object.entries(attributes)) byId(id).setAttribute(name, value);
}
