// The tree on the page. `data` comes from scene.py. `tell.select(id)` reports a click, and
// `tell.need(ids)` asks for the children of unfolded nodes, if there is anyone to ask.
// `tell.screen` is the element that goes full screen, if more than the view should.

const ARROWS = { left: "←", right: "→", top: "↑", bottom: "↓" };
const views = new Map(); // Zoom and folding, kept when the page redraws or the user comes back.

// Returns a function that moves the view on to unseen branches of a presented split, if any.
function showTree(host, data, tell) {
  host.treeView ??= makeTreeView(host);
  return host.treeView(data, tell);
}

function add(parent, tag, attributes = {}, words = "") {
  const inSvg = tag === "svg" || parent instanceof SVGElement;
  const child = inSvg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = words;
  return parent.appendChild(child);
}

function addPill(parent, words, x, y, kind) {
  const width = Math.max(15, 5.7 * words.length + 10);
  const pill = add(parent, "g", { class: kind, transform: `translate(${x(width)} ${y})` });
  add(pill, "rect", { x: -width / 2, y: -7.5, width, height: 15, rx: 7.5 });
  add(pill, "text", { y: 3.6, "text-anchor": "middle", "font-size": 10.5 }, words);
  return pill;
}

function makeTreeView(host) {
  const frame = add(host, "div", { class: "dtree viewer" });
  const bar = add(frame, "div", { class: "bar" });
  const legend = add(bar, "div", { class: "legend" });
  const tools = add(bar, "div", { class: "tools" });
  const explanation = add(frame, "div", { class: "explanation soft" });
  const stage = add(frame, "div", { class: "stage" });
  const svg = add(stage, "svg", {
    tabindex: 0,
    role: "tree",
    "aria-label": "Decision tree. Arrow keys move, Space folds, Enter selects.",
  });
  const world = add(svg, "g");
  const view = {};
  const camera = makeCamera(svg, world, view, () => ({ placed, box }), pointBeyond);
  let data, tell, nodes, root, placed, box, asked, edited, unseen;

  const at = (id) => placed.find((node) => node.data.id === id);
  const unfolds = (node) => node.hides && (node.children.length || tell.need);
  const depthText = (depth) => `Depth ${depth} of ${data.depth}`;
  const screen = () => tell.screen ?? frame;

  function remember() {
    if (!placed) return;
    const places = new Map(placed.map(({ x, y, data }) => [data.id, { x, y }]));
    const parents = new Map(data.nodes.map((node) => [node.id, node.parent]));
    views.set(data.view, { ...Object.assign(view, { places, parents }) });
  }

  const signs = {};
  for (const side in ARROWS) {
    signs[side] = add(stage, "div", { class: `beyond ${side}`, hidden: "" });
    add(signs[side], "button", { title: "Move the view there" }).onclick = () => camera.page(side, box);
  }

  const fitter = add(stage, "button", { class: "fit", hidden: "" }, "Fit to view");
  fitter.onclick = () => {
    camera.fit(box);
    view.moved = true;
    svg.focus({ preventScroll: true });
  };

  function pointBeyond() {
    const beyond = Object.entries(camera.beyond(placed ?? []));
    for (const [side, cut] of beyond) {
      signs[side].hidden = !cut.length;
      signs[side].firstChild.textContent = `${ARROWS[side]} ${cut.length} more`;
    }
    const isShrunk = view.moved && view.scale < camera.wholeScale(box) - 0.01;
    fitter.hidden = !isShrunk && beyond.every(([, cut]) => !cut.length);
  }

  function draw() {
    ({ placed, box } = arrange(root, view.open, data.sideways));
    const lit = data.lit && new Set(data.lit);
    const kindOf = ({ id, cut }) => (cut ? " cut" : lit ? (lit.has(id) ? " lit" : " faded") : "");
    world.replaceChildren();
    for (const node of placed.slice(1)) {
      add(world, "path", {
        class: `edge${kindOf(node.data)}`,
        d: edgePath(node.parent, node, data.sideways),
        stroke: node.data.colour,
        "stroke-width": node.data.thickness,
      });
    }
    for (const { data: node, x, y, children } of placed) {
      const group = add(world, "g", {
        class: `node${kindOf(node)}`,
        role: "treeitem",
        id: `node-${node.id}`,
        "aria-level": node.depth + 1,
        "data-node-id": node.id,
        transform: `translate(${x} ${y})`,
      });
      group.innerHTML = node.markup; // Escaped in markup.py.
      const { width, height } = node;
      const titles = [".label title", ".card title"].map((part) => group.querySelector(part)?.textContent);
      group.setAttribute("aria-label", titles.filter(Boolean).join("\n"));
      for (const [kind, gap] of [["ring", 2], ["focus", 6]]) {
        const around = { x: -width / 2 - gap, y: -gap, width: width + 2 * gap, height: height + 2 * gap };
        group.prepend(add(group, "rect", { class: kind, rx: 7 + gap, ...around }));
      }
      const hidden = `${node.hides.toLocaleString("en")} ${node.hidesCut ? "cut" : "leaves"}`;
      const [left, top] = data.sideways
        ? [(pill) => width / 2 + pill / 2 - 3, height / 2]
        : [() => 0, height + 4];
      if (node.hides && !unfolds(node)) addPill(group, `${hidden} not shown`, left, top, "absent");
      else if (node.hides) {
        const pill = addPill(group, children ? "−" : `+ ${hidden}`, left, top, "fold");
        add(pill, "title", {}, children ? "Fold" : "Unfold");
        group.setAttribute("aria-expanded", Boolean(children));
      }
      const note = data.notes[node.id];
      if (note) addPill(group, note, () => 0, height - 12, "note"); // The scene leaves room for it.
    }
    // A hidden option stands for a depth that was not chosen, so that choosing it unfolds all of it.
    const deepest = Math.max(...placed.map((node) => node.depth));
    Object.assign(depths.options[0], { value: deepest, text: depthText(deepest) });
    depths.selectedIndex = view.depth === deepest ? deepest : 0;
    mark();
    const lacking = placed.filter(({ data: n }) => view.open.has(n.id) && n.hides && !n.children.length);
    const request = lacking.map((node) => node.data.id).join();
    if (request && request !== asked) tell.need?.([...view.open]);
    asked = request;
  }

  function mark() {
    const cursor = (at(view.cursor) ?? placed[0]).data.id;
    svg.setAttribute("aria-activedescendant", `node-${cursor}`);
    for (const group of world.querySelectorAll(".node")) {
      const id = Number(group.dataset.nodeId);
      group.setAttribute("aria-selected", id === data.selected);
      group.classList.toggle("cursor", id === cursor);
    }
  }

  // Returns the room that is left: the detail changes the words above the tree.
  function showDetail(level) {
    view.level = level;
    nodes = linked(data, view.level);
    root = nodes.get(data.nodes[0].id);
    details.selectedIndex = view.level;
    const words = simplified(data, view.level);
    legend.classList.toggle("long", data.legend.length > 6);
    legend.replaceChildren();
    for (const [name, colour] of data.legend) {
      const entry = add(legend, "span", { title: name });
      add(entry, "i").style.background = colour;
      add(entry, "bdi", {}, name);
    }
    if (words.key) add(legend, "span", { class: "soft" }, words.key);
    explanation.textContent = words.explanation;
    for (const part of [legend, explanation]) {
      part.tabIndex = part.scrollHeight > part.clientHeight + 1 ? 0 : -1; // So that keys can scroll it.
    }
    return camera.size();
  }

  // Small views stand side by side, so they keep the height that they are given.
  function makeRoom() {
    const { width } = showDetail(data.simpler.length);
    const words = frame.offsetHeight - stage.offsetHeight;
    const tallest = data.selectable ? TALLEST_TO_INSPECT : TALLEST;
    const needed = data.small ? 0 : heightForWhole(root, data.sideways, { width, height: tallest - words });
    frame.style.setProperty("--height", `${Math.max(data.height, Math.min(tallest, words + needed))}px`);
  }

  // Until the user folds or zooms, the view follows the tree and the room that it has.
  function settle() {
    if (!camera.size().width || !data) return;
    const isFull = Boolean(data.presenting) || screen().matches(":fullscreen");
    if (isFull !== frame.classList.contains("full")) {
      frame.classList.toggle("full", isFull);
      Object.assign(view, { moved: false, settled: false, heldAt: null });
    }
    const inspecting = view.settled && data.selectable && data.selected !== null;
    if (!isFull && !inspecting) makeRoom();
    const room = `${frame.clientWidth} ${frame.clientHeight}`;
    const levels = [data, ...data.simpler].map(({ detail }) => detail);
    if (!view.chosen && !view.folded && !view.moved && !inspecting && view.room !== room) {
      const sizes = levels.map((_, level) => showDetail(level));
      Object.assign(view, { room, detail: levels[bestLevel(data, sizes)] });
    }
    const size = showDetail(Math.max(0, levels.indexOf(view.detail)));
    if (edited) return showEdit(size);
    if (data.presenting) view.open = new Set(nodes.keys());
    else if (view.depth) view.open = unfoldTo(root, view.depth);
    else if (!view.folded) {
      // The inspector takes room. It folds only what it must, and never the selected node.
      const among = inspecting ? view.open : null;
      const forced = among?.has(data.selected) ? [...data.above, data.selected] : data.above;
      view.open = unfoldWhatFits(root, forced, data.sideways, size, among);
    }
    view.settled = true;
    draw();
    const focus = at(data.selected) ?? at(data.pointed) ?? at(data.lit?.at(-1));
    if (view.moved || view.heldAt === size.width) camera.apply();
    else if (view.whole) camera.fit(box);
    else if (data.presenting) showSplit(focus ?? placed[0]);
    else {
      const least = Math.max(legibleScale(placed), data.above.length ? 0 : COMFORTABLE);
      camera.fit(box, least, focus ?? placed[0], data.selectable ? BESIDE_INSPECTOR : SMALLEST);
    }
    remember();
  }

  function showSplit(node) {
    camera.follow(node, data.scale());
    unseen = outOfSight(node.children ?? []);
  }

  const outOfSight = (some) => {
    const cut = new Set(Object.values(camera.beyond(some)).flat());
    return some.filter((node) => cut.has(node));
  };

  function showUnseen() {
    unseen = outOfSight(unseen ?? []);
    if (!unseen.length) return false;
    for (const node of [...unseen].reverse()) camera.reveal(node);
    unseen = outOfSight(unseen.slice(1));
    return true;
  }

  function revealBranch(top) {
    for (const node of top.descendants().reverse()) camera.reveal(node);
  }

  // The edited node stays where it was and unfolds. The rest keeps its folding and its scale.
  // With no node selected, the one that stays is the nearest to the middle of the view.
  function showEdit(size) {
    const id = data.selected;
    const parentOf = (node) => nodes.get(node)?.parent;
    view.open = new Set([...view.open].filter((node) => parentOf(node) === view.parents.get(node)));
    if (data.selected !== null) {
      for (const node of unfoldWhatFits(nodes.get(id), [], data.sideways, size)) view.open.add(node);
    }
    Object.assign(view, { folded: true, depth: null, heldAt: size.width });
    edited = false;
    draw();
    const before = (node) => view.places.get(node.data.id);
    const offCentre = (node) =>
      Math.hypot(
        view.x + before(node).x * view.scale - size.width / 2,
        view.y + before(node).y * view.scale - size.height / 2,
      );
    const stayed = placed.filter((node) => before(node) && node.data.parent === view.parents.get(node.data.id));
    const anchor = stayed.includes(at(id)) ? at(id) : stayed.sort((a, b) => offCentre(a) - offCentre(b))[0];
    if (anchor) {
      view.x += (before(anchor).x - anchor.x) * view.scale;
      view.y += (before(anchor).y - anchor.y) * view.scale;
    }
    if (at(id)) revealBranch(at(id));
    else camera.apply();
    remember();
  }

  function toggle(id) {
    const before = at(id);
    if (!unfolds(before.data)) return;
    if (!view.open.delete(id)) view.open.add(id);
    Object.assign(view, { folded: true, depth: null, moved: true });
    draw();
    view.x += (before.x - at(id).x) * view.scale;
    view.y += (before.y - at(id).y) * view.scale;
    for (const node of [...(at(id).children ?? []), at(id)]) camera.reveal(node);
  }

  function select(id, byPointer = false) {
    view.cursor = id ?? view.cursor;
    if (data.selectable && id !== data.selected) {
      view.folded ||= view.moved; // A view that the user chose stays as it is.
      view.shown = data.selected = id;
      tell.select(id, byPointer);
    }
    mark();
  }

  function button(words, title, action, kind = "") {
    add(tools, "button", { title, "aria-label": title, class: kind }, words).onclick = action;
  }
  const details = add(tools, "select", { title: "What each node shows", "aria-label": "Detail" });
  details.onchange = () => {
    Object.assign(view, { detail: details.value, chosen: true, moved: false, settled: false, heldAt: null });
    settle();
  };
  const depths = add(tools, "select", { title: "How far to unfold the tree", "aria-label": "Depth shown", class: "extra" });
  depths.onchange = () => {
    Object.assign(view, { depth: Number(depths.value), folded: true, moved: false, whole: true, heldAt: null });
    settle();
  };
  button("−", "Zoom out", () => camera.zoom(0.8), "zoom apart");
  add(tools, "span", { class: "zoom", title: "Or Ctrl + wheel. Drag to move." }, "Zoom");
  button("+", "Zoom in", () => camera.zoom(1.25), "zoom");
  if (document.fullscreenEnabled) {
    const flip = () => (screen().matches(":fullscreen") ? document.exitFullscreen() : screen().requestFullscreen());
    button("Full screen", "Full screen", flip, "apart");
  }

  svg.addEventListener("click", (event) => {
    const group = event.target.closest(".node");
    if (camera.dragged()) return;
    if (group && event.target.closest(".fold")) toggle(Number(group.dataset.nodeId));
    else select(group ? Number(group.dataset.nodeId) : null, true);
  });
  svg.addEventListener("keydown", (event) => {
    if (data.presenting) return;
    const here = at(view.cursor) ?? placed[0];
    const beside = (step) => {
      const level = placed.filter((node) => node.depth === here.depth);
      return level[level.indexOf(here) + step];
    };
    const down = () => (here.children || toggle(here.data.id), at(here.data.id).children?.[0]);
    const moves = [() => here.parent, down, () => beside(-1), () => beside(1)];
    const arrows = data.sideways ? ["Left", "Right", "Up", "Down"] : ["Up", "Down", "Left", "Right"];
    const move = moves[arrows.indexOf(event.key.replace("Arrow", ""))];
    const act = {
      " ": () => toggle(here.data.id),
      Enter: () => select(here.data.id),
      Escape: () => select(null),
      "+": () => camera.zoom(1.25),
      "-": () => camera.zoom(0.8),
    }[event.key];
    if (!move && !act) return;
    event.preventDefault();
    if (act) return act();
    const next = move() ?? here;
    view.cursor = next.data.id;
    camera.reveal(at(view.cursor));
    mark();
  });
  for (const type of ["click", "pointerup", "keydown", "wheel"]) {
    frame.addEventListener(type, remember, { passive: true });
  }
  new ResizeObserver(settle).observe(svg);

  return (newData, newTell) => {
    [data, tell] = [newData, newTell];
    const kept = views.get(data.view);
    const look = `${data.sideways} ${data.nodes[0].width} ${data.nodes[0].height}`;
    const untouched = { folded: false, depth: null, moved: false, whole: false, settled: false, heldAt: null };
    const fresh = { ...untouched, open: new Set(), cursor: null, room: null };
    Object.assign(view, kept, kept?.look === look ? {} : fresh, { look });
    if (view.signature !== data.signature) {
      // Only an edit, or its undoing, changes the tree while a node is being inspected.
      const isInspected = data.selected !== null && data.selected === view.shown;
      // Undo and Redo change it on screen, and most often below the root.
      const keepsRoot = Boolean(placed) && view.top === data.nodes[0].markup;
      edited = data.selectable && view.settled && (isInspected || data.edited || keepsRoot);
      Object.assign(view, edited ? {} : fresh, { signature: data.signature });
    }
    const path = `${data.above} ${data.pointed}`;
    const arrived = data.selected !== view.shown || path !== view.path;
    if (arrived && data.above.some((id) => !view.open.has(id))) view.depth = null;
    if (arrived) for (const id of data.above) view.open.add(id);
    if (data.selected !== view.shown) view.cursor = data.selected ?? view.cursor;
    Object.assign(view, { shown: data.selected, path, top: data.nodes[0].markup });

    if (!placed) frame.style.setProperty("--height", `${data.height}px`);
    frame.classList.toggle("small", data.small);
    svg.setAttribute("tabindex", data.presenting ? -1 : 0);
    details.replaceChildren();
    for (const { detail } of [data, ...data.simpler]) add(details, "option", {}, detail);
    details.hidden = !data.simpler.length;
    depths.replaceChildren();
    for (let depth = 0; depth <= data.depth; depth++) {
      add(depths, "option", { value: depth }, depthText(depth)).hidden = !depth;
    }
    depths.hidden = data.depth < 2;
    settle();
    const pointed = arrived && placed && !data.presenting && (at(data.selected) ?? at(data.pointed));
    if (pointed) camera.reveal(pointed);
    return showUnseen;
  };
}
