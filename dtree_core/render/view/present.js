// The tree grown one split at a time, over the whole window. `scene` comes from growth.py.

function present(host, scene, left) {
  if (host.querySelector("dialog")) return;
  const dialog = add(host, "dialog", { class: "presentation", "aria-label": "Presentation" });
  const top = add(dialog, "div", { class: "heading" });
  add(top, "h2", {}, scene.title);
  const [back, next, leave] = ["← Back", "Next →", "Leave"].map((name) => add(top, "button", {}, name));
  const line = add(dialog, "p", { "aria-live": "polite" });
  const picture = add(dialog, "div", { class: "picture" });
  let step = 0;

  function go(to) {
    step = Math.max(0, Math.min(scene.splits.length, to));
    const made = new Set(scene.splits.slice(0, step));
    const nodes = scene.nodes
      .filter(({ parent }) => parent === null || made.has(parent))
      .map((node) => ({ ...node, ...(made.has(node.id) ? {} : node.asLeaf), hides: 0 }));
    line.textContent = scene.lines[step];
    // A disabled button would drop the focus, and the keys with it.
    back.ariaDisabled = step === 0;
    next.ariaDisabled = step === scene.splits.length;
    const now = { nodes, signature: step, selected: scene.splits[step - 1] ?? null };
    showTree(picture, { ...scene, ...now, view: "presentation", presenting: true, small: false }, {});
  }

  back.onclick = () => go(step - 1);
  next.onclick = () => go(step + 1);
  leave.onclick = () => dialog.close();
  dialog.onkeydown = (event) => {
    const forwards = ["ArrowRight", "ArrowDown", "PageDown"].includes(event.key);
    const backwards = ["ArrowLeft", "ArrowUp", "PageUp"].includes(event.key);
    const to = { Home: 0, End: Infinity }[event.key] ?? step + forwards - backwards;
    if (to === step) return;
    event.preventDefault();
    go(to);
  };
  dialog.onclose = () => (views.delete("presentation"), dialog.remove(), left());
  dialog.showModal();
  next.focus();
  go(0);
}
