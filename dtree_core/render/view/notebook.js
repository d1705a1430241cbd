// Puts the view in place of each still picture of this tree. A shadow root hides the picture, and
// keeps the notebook's styles and MathJax out.

function showInNotebook(scene, { name, height, style, footnote }) {
  for (const [copy, host] of document.querySelectorAll(`.${name}`).entries()) {
    if (host.shadowRoot) continue;
    const inside = host.attachShadow({ mode: "open" });
    add(inside, "style", {}, style);
    // Jupyter names its colours. Elsewhere, light text means a dark page.
    const isDark = Number(getComputedStyle(host).color.match(/[\d.]+/g)?.[1]) > 128;
    const [ink, paper] = isDark ? ["#f0f0f0", "#1e1e1e"] : ["#1d2129", "#fff"];
    host.style.cssText = `--st-text-color: var(--jp-content-font-color0, ${ink});
      --st-background-color: var(--jp-layout-color0, ${paper}); --st-primary-color: #2b83c6`;
    // The arrow keys belong to the tree while it has the focus, not to the notebook's cells.
    host.setAttribute("data-lm-suppress-shortcuts", "true");
    host.addEventListener("keydown", (event) => event.defaultPrevented && event.stopPropagation());
    showTree(inside, { ...scene, view: copy, height, sideways: false, small: false }, {});
    if (footnote) add(inside, "p", {}, footnote);
  }
}
