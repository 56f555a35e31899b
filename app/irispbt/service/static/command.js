// A request as a curl command, for a POSIX shell.

import { SAMPLE_PATH, Sample } from "./service.js";

// The key is left to a shell variable, so that it is neither on the screen nor in the clipboard.
const KEY_HEADER = '-H "Authorization: Bearer ${API_KEY:?set it to your API key}"';

// The sample is on no disk, so it is piped in. That works for one file only: there is no command for two.
export function curlCommand({ path, files, fields }, needsKey) {
  const samples = files.filter((file) => file instanceof Sample).length;
  if (samples > 1) return "";
  const uploads = files.map((file, index) => {
    const source = file instanceof Sample ? "-" : `./${file.name}`;
    // In a form, curl gives a meaning to commas and semicolons, unless they are in double quotes.
    if (fields) return `-F ${quoted(`${fields[index]}=@"${source.replace(/["\\]/g, "\\$&")}"`)}`;
    return `--data-binary ${quoted(`@${source}`)}`;
  });
  const pipe = samples ? `curl -sS ${address(SAMPLE_PATH)} | ` : "";
  return pipe + ["curl -sS", ...(needsKey ? [KEY_HEADER] : []), ...uploads, address(path)].join(" ");
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const address = (path) => quoted(new URL(path, document.baseURI).href);
