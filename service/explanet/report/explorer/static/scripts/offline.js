// The start of a report, whose data lies gzipped in the page itself.
import { el, fill } from "./dom.js";
import { explorerView } from "./explorer.js";

const packed = atob(document.getElementById("data").textContent);
const bytes = new Uint8Array(packed.length).map((_, index) => packed.charCodeAt(index));
const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
fill(document.getElementById("app"), el("main", explorerView(await new Response(unpacked).json())));
