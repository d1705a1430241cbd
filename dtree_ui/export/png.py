"""A preview of an SVG picture, with a button that saves it as PNG. The browser has the fonts."""

import streamlit as st

MOST_NODES = 1000
HEIGHT = 560

_SCRIPT = """
const MOST_SIDE = 16000, MOST_PIXELS = 6e7;
const LEGIBLE = 0.7; // The preview scrolls rather than shrink further, until the user asks.

export default function ({ data, parentElement }) {
  const [button, choice, whole, sheet, image] = ["button", "label", "input", ".sheet", "img"].map(
    (selector) => parentElement.querySelector(selector),
  );
  const address = URL.createObjectURL(new Blob([data.svg], { type: "image/svg+xml" }));
  const rootX = Number(data.svg.match(/data-node-id="\\d+" transform="translate\\(([\\d.]+)/)[1]);
  const arrange = () => {
    const [width, height] = [image.naturalWidth, image.naturalHeight];
    if (!width) return;
    const fitting = Math.min(1, (sheet.offsetWidth - 4) / width, data.height / height);
    const scale = whole.checked ? fitting : Math.max(fitting, LEGIBLE);
    image.style.width = `${width * scale}px`;
    sheet.style.maxHeight = `${data.height + 2}px`;
    sheet.scrollLeft = rootX * scale - sheet.clientWidth / 2;
    choice.hidden = fitting >= LEGIBLE;
  };
  image.onload = whole.onchange = arrange;
  image.src = address;
  const resizing = new ResizeObserver(arrange);
  resizing.observe(sheet);
  button.onclick = () => {
    const [width, height] = [image.naturalWidth, image.naturalHeight];
    const scale = Math.min(
      2, MOST_SIDE / Math.max(width, height), Math.sqrt(MOST_PIXELS / (width * height)),
    );
    const canvas = document.createElement("canvas");
    Object.assign(canvas, { width: width * scale, height: height * scale });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => {
      const href = URL.createObjectURL(blob);
      Object.assign(document.createElement("a"), { href, download: "tree.png" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    });
  };
  return () => (resizing.disconnect(), URL.revokeObjectURL(address));
}
"""
_STYLE = """
.actions { display: flex; flex-wrap: wrap; gap: 8px 16px; align-items: center; margin-bottom: 8px;
  font-size: 14px; }
.actions button { padding: 6px 12px; border: 1px solid #8a8f9866; border-radius: 8px;
  background: none; color: inherit; font: inherit; cursor: pointer; }
.actions input { accent-color: var(--st-primary-color); vertical-align: -2px; }
.sheet { overflow: auto; border: 1px solid #8a8f9855; border-radius: 8px; background: #fff; }
.sheet img { display: block; margin: auto; }
"""
_MARKUP = """
<div class="actions">
  <button>Save as PNG</button>
  <label hidden>
    <input type="checkbox"> Shrink the preview to fit (or scroll to see the rest)
  </label>
</div>
<div class="sheet" tabindex="0"><img alt="The tree"></div>
"""


def show_picture(svg: str, n_nodes: int) -> None:
    if n_nodes > MOST_NODES:
        st.text(
            f"A PNG of over {MOST_NODES:,} nodes would be unreadable. Lower the depth, "
            "or take the SVG."
        )
        return
    st.components.v2.component("png_picture", html=_MARKUP, css=_STYLE, js=_SCRIPT)(
        data={"svg": svg, "height": HEIGHT}
    )
