"""Save a figure as PNG. The browser draws it, since it has the fonts."""

import streamlit as st

from dtree_core.render.printing import raster_of
from dtree_core.render.svg import Figure

_SCRIPT = """
const HEADER = 33; // The signature and the IHDR chunk.

function crc32(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc;
}

// A canvas records no resolution, and a word processor sizes a picture by the pHYs chunk.
function withResolution(png, dpi) {
  const chunk = new Uint8Array(21), fields = new DataView(chunk.buffer);
  fields.setUint32(0, 9);
  chunk.set(new TextEncoder().encode("pHYs"), 4);
  for (const at of [8, 12]) fields.setUint32(at, Math.round(dpi / 0.0254));
  chunk[16] = 1; // Per metre.
  fields.setUint32(17, crc32(chunk.subarray(4, 17)));
  return new Blob([png.slice(0, HEADER), chunk, png.slice(HEADER)], { type: "image/png" });
}

export default function ({ data: { svg, width, height, dpi }, parentElement }) {
  const button = parentElement.querySelector("button");
  button.disabled = false;
  button.onclick = async () => {
    const image = new Image();
    image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    const context = canvas.getContext("2d");
    context.fillStyle = "#fff";
    context.fillRect(0, 0, width, height);
    context.drawImage(image, 0, 0, width, height);
    const png = await new Promise((resolve) => canvas.toBlob(resolve));
    const href = URL.createObjectURL(withResolution(png, dpi));
    Object.assign(document.createElement("a"), { href, download: "tree.png" }).click();
    setTimeout(() => [href, image.src].forEach(URL.revokeObjectURL), 60000);
  };
}
"""
_STYLE = """
.actions button { display: flex; gap: 8px; align-items: center; height: 2.5rem; padding: 0 .75rem;
  border: 0; border-radius: var(--st-button-radius); background: var(--st-primary-color);
  color: #fff; font: inherit; font-size: .875rem; cursor: pointer; }
.actions button:hover { filter: brightness(0.85); }
.actions svg { width: 1rem; fill: none; stroke: currentColor; stroke-width: 2; }
"""
_MARKUP = """
<div class="actions"><button disabled>
  <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M12 4v11M7 10l5 5l5-5M5 15v4h14v-4"/></svg>
  PNG
</button></div>
"""


def png_button(figure: Figure) -> None:
    st.components.v2.component("png_button", html=_MARKUP, css=_STYLE, js=_SCRIPT)(
        data={"svg": figure.svg, **raster_of(figure)._asdict()}, width="content"
    )
