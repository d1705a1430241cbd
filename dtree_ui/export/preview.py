"""Show a preview of a figure, scrolled to its root."""

import streamlit as st

from dtree_core.render.svg import Figure

HEIGHT = 560

_SCRIPT = """
const LEGIBLE = 0.7; // The preview scrolls rather than shrink further, until the user asks.

export default function ({ data, parentElement }) {
  const [choice, whole, sheet, image] = ["label", "input", ".sheet", "img"].map((selector) =>
    parentElement.querySelector(selector),
  );
  const { svg, width, height, root, tallest } = data;
  const address = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const arrange = () => {
    const fitting = Math.min(1, (sheet.offsetWidth - 4) / width, tallest / height);
    const scale = whole.checked ? fitting : Math.max(fitting, LEGIBLE);
    image.style.width = `${width * scale}px`;
    sheet.style.maxHeight = `${tallest + 2}px`;
    sheet.scrollLeft = root[0] * scale - sheet.clientWidth / 2;
    sheet.scrollTop = root[1] * scale - sheet.clientHeight / 2;
    choice.hidden = fitting >= LEGIBLE;
  };
  image.onload = whole.onchange = arrange;
  image.src = address;
  const resizing = new ResizeObserver(arrange);
  resizing.observe(sheet);
  return () => (resizing.disconnect(), URL.revokeObjectURL(address));
}
"""
_STYLE = """
label:not([hidden]) { display: block; margin-bottom: 8px; font-size: 14px; }
input { accent-color: var(--st-primary-color); vertical-align: -2px; }
.sheet { overflow: auto; border: 1px solid #8a8f9855; border-radius: 8px; background: #fff; }
.sheet img { display: block; margin: auto; }
"""
_MARKUP = """
<label hidden><input type="checkbox"> Shrink the preview to fit</label>
<div class="sheet" tabindex="0"><img alt="The tree"></div>
"""


def show_preview(figure: Figure) -> None:
    size = {"width": figure.width, "height": figure.height, "tallest": HEIGHT}
    root = [figure.layout.x[0], figure.layout.y[0]]
    st.components.v2.component("figure_preview", html=_MARKUP, css=_STYLE, js=_SCRIPT)(
        data={"svg": figure.svg, "root": root, **size}
    )
