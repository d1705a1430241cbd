"""A preview of an SVG picture, with a button that saves it as PNG. The browser has the fonts."""

import streamlit as st

MOST_NODES = 1000

_SCRIPT = """
const MOST_SIDE = 16000, MOST_PIXELS = 6e7;

export default function ({ data, parentElement }) {
  const [button, image] = ["button", "img"].map((tag) => parentElement.querySelector(tag));
  const address = URL.createObjectURL(new Blob([data.svg], { type: "image/svg+xml" }));
  image.src = address;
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
  return () => URL.revokeObjectURL(address);
}
"""
_STYLE = """
div { position: relative; border: 1px solid #8a8f9855; border-radius: 8px; background: #fff; }
img { display: block; max-width: 100%; max-height: 460px; margin: auto; border-radius: 8px; }
button { position: absolute; top: 8px; right: 8px; padding: 6px 12px; border: 1px solid #8a8f98;
  border-radius: 8px; background: #fff; color: #1d2129; font: inherit; cursor: pointer; }
"""


def show_picture(svg: str, n_nodes: int) -> None:
    if n_nodes > MOST_NODES:
        st.text(
            f"A PNG of over {MOST_NODES:,} nodes would be unreadable. Lower the depth, "
            "or take the SVG."
        )
        return
    markup = '<div><img alt="The tree"><button>Save as PNG</button></div>'
    st.components.v2.component("png_picture", html=markup, css=_STYLE, js=_SCRIPT)(
        data={"svg": svg}
    )
