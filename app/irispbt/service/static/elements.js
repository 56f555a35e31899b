// Makes and fills elements. Text is only ever set as text.

export const byId = (id) => document.getElementById(id);
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
export const pngUrl = (base64) => `data:image/png;base64,${base64}`;

export function element(tag, textContent = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

// `tone` is "good", "bad" or neither.
export function say(target, text, tone) {
  target.textContent = text;
  for (const name of ["good", "bad"]) target.classList.toggle(name, name === tone);
}
