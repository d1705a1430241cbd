// The tree grown one split at a time, over the whole window. `scene` comes from growth.py.

const SLIDE = { width: 1280, height: 720, text: 18.1 }; // The least text, in a window of this size.
const ended = new Set(); // The server hears of an end late, and may send that showing again.

function present(host, scene, left) {
  if (ended.has(scene.showing)) return left();
  if (host.querySelector("dialog")) return;
  const dialog = add(host, "dialog", { class: "presentation", "aria-label": "Presentation" });
  const top = add(dialog, "div", { class: "heading" });
  add(top, "h2", {}, scene.title);
  const [back, next, leave] = ["← Back", "Next →", "Leave"].map((name) => add(top, "button", {}, name));
  const line = add(dialog, "p", { "aria-live": "polite" });
  const picture = add(dialog, "div", { class: "picture" });
  let [step, showUnseen] = [0, null];

  // One scale serves every step. It follows the window, and never the tree's size.
  const scale = () =>
    (SLIDE.text / scene.smallestText) *
    Math.max(0.6, Math.min(innerWidth / SLIDE.width, Math.max(1, innerHeight / SLIDE.height)));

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
    showUnseen = showTree(picture, { ...scene, ...now, scale, view: "presentation", presenting: true, small: false }, {});
  }

  // A split with more branches than fit takes several presses.
  const forwards = () => showUnseen() || (step < scene.splits.length && go(step + 1));
  const backwards = () => go(step - 1);
  const keys = {
    ArrowRight: forwards, ArrowDown: forwards, PageDown: forwards, End: () => go(Infinity),
    ArrowLeft: backwards, ArrowUp: backwards, PageUp: backwards, Home: () => go(0),
  };
  [back.onclick, next.onclick, leave.onclick] = [backwards, forwards, () => dialog.close()];

  // The window listens, since a click can leave the focus on nothing.
  const listening = new AbortController();
  const whileOpen = { capture: true, signal: listening.signal };
  const onKey = (event) => {
    if (!dialog.isConnected) return listening.abort();
    if (!keys[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  const end = () => {
    ended.add(scene.showing);
    listening.abort();
    views.delete("presentation");
    dialog.remove();
    left();
  };
  addEventListener("keydown", onKey, whileOpen);
  addEventListener("popstate", end, whileOpen);
  dialog.onclose = end;
  dialog.showModal();
  next.focus();
  go(0);
}
