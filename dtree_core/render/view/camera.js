// Pan and zoom. `view` holds x, y and scale, and `moved` once the user has taken over.
// `layout()` gives the placed nodes and their box, and `changed` is called after every move.

function makeCamera(svg, world, view, layout, changed) {
  const size = () => svg.getBoundingClientRect();
  const pointers = new Map();
  let travelled = 0;

  // Every move ends with a card in sight: if none of `among` is, the view goes to the nearest.
  // A drag is free until it ends, so that it can cross a gap.
  function apply(among = layout().placed) {
    const room = size();
    if (room.width && among?.length && !(pointers.size && travelled >= 5)) {
      const shifts = among.map((node) => shiftToShow(node, room));
      const [dx, dy] = shifts.reduce((a, b) => (Math.hypot(...b) < Math.hypot(...a) ? b : a));
      Object.assign(view, { x: view.x + dx, y: view.y + dy });
    }
    world.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
    changed();
  }

  // The least move that shows a whole card, or fills the view with it.
  function shiftToShow({ x, y, data }, { width, height }) {
    const along = (start, length, room) => {
      const [toStart, toEnd] = [-start, room - start - length * view.scale];
      return Math.max(Math.min(toStart, toEnd), Math.min(0, Math.max(toStart, toEnd)));
    };
    return [
      along(view.x + (x - data.width / 2) * view.scale, data.width, width),
      along(view.y + y * view.scale, data.height, height),
    ];
  }

  function zoom(factor, x = size().width / 2, y = size().height / 2) {
    const least = Math.min(view.scale, 0.5, scaleToFit(layout().box, size()) / 2);
    const scale = Math.min(Math.max(3, view.scale), Math.max(least, view.scale * factor));
    view.x = x - ((x - view.x) * scale) / view.scale;
    view.y = y - ((y - view.y) * scale) / view.scale;
    Object.assign(view, { scale, moved: true });
    apply();
  }

  // At this scale, a node is in the middle and its children at the foot, under all that fits of
  // the way there. The view goes no further than the tree does.
  function follow(node, scale) {
    const [{ width, height }, { box }] = [size(), layout()];
    const within = (wanted, low, high, room) =>
      (high - low) * scale <= room
        ? (room - (low + high) * scale) / 2
        : Math.max(room - 8 - high * scale, Math.min(8 - low * scale, wanted));
    const branch = node.descendants();
    const foot = Math.max(...branch.map(({ y, data }) => y + data.height + 10));
    view.scale = scale;
    view.x = within(width / 2 - node.x * scale, box.left, box.right, width);
    view.y = Math.min(-box.top * scale, height - foot * scale);
    const half = Math.max(...branch.map(({ x, data }) => Math.abs(x - node.x) + data.width / 2));
    if (2 * half * scale + 16 <= width) branch.forEach(reveal);
    apply();
  }

  const wholeScale = (box) => Math.min(1.25, scaleToFit(box, size()));

  // A tree too large to be seen whole is shown at the `least` scale, with `focus` in view.
  function fit(box, least = 0, focus = null, smallest = SMALLEST) {
    const { width, height } = size();
    const whole = wholeScale(box);
    view.scale = whole >= Math.min(least, smallest) ? whole : least;
    view.x = width / 2 - ((box.left + box.right) / 2) * view.scale;
    const spare = height - (box.bottom - box.top) * view.scale;
    view.y = Math.max(6, Math.min(spare / 2, 40)) - box.top * view.scale;
    if (focus) reveal(focus);
    apply();
  }

  function reveal(node) {
    const { width, height } = size();
    const shift = (low, high, room) => Math.max(0, 8 - low) - Math.max(0, high - room + 8);
    const [x, y] = [view.x + node.x * view.scale, view.y + node.y * view.scale];
    const half = (node.data.width / 2) * view.scale;
    view.x += shift(x - half, x + half, width);
    view.y += shift(y - node.data.label_height * view.scale, y + (node.data.height + 8) * view.scale, height);
    apply();
  }

  // The nodes whose cards are cut or hidden by each edge of the view.
  function beyond(placed) {
    const { width, height } = size();
    const across = (node, side) => view.x + (node.x + (side * node.data.width) / 2) * view.scale;
    const down = (node, side) => view.y + (node.y + side * node.data.height) * view.scale;
    return {
      left: placed.filter((node) => across(node, -1) < -1),
      right: placed.filter((node) => across(node, 1) > width + 1),
      top: placed.filter((node) => down(node, 0) < -1),
      bottom: placed.filter((node) => down(node, 1) > height + 1),
    };
  }

  // Most of a view's width or height towards one side, but no further than the box goes.
  function page(side, box) {
    const { width, height } = size();
    const [axis, room] = side === "left" || side === "right" ? ["x", width] : ["y", height];
    const ahead = beyond(layout().placed)[side];
    const end = view[axis] + box[side] * view.scale;
    const hidden = side === "left" || side === "top" ? 8 - end : room - 8 - end;
    view[axis] += Math.max(-0.7 * room, Math.min(0.7 * room, hidden));
    view.moved = true;
    apply(ahead);
  }

  // Unless the view fills the screen, a bare wheel or one finger scrolls the page up and down.
  const fillsScreen = () => Boolean(svg.closest(".full"));
  svg.addEventListener("pointerdown", (event) => {
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    travelled = 0;
  });
  svg.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last || !event.buttons) return;
    const now = [event.clientX, event.clientY];
    const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, now);
    const scrolls = event.pointerType === "touch" && !other && !fillsScreen();
    const [dx, dy] = [now[0] - last[0], scrolls ? 0 : now[1] - last[1]];
    travelled += Math.hypot(dx, dy);
    if (travelled < 5) return;
    svg.setPointerCapture(event.pointerId);
    Object.assign(view, { x: view.x + dx / pointers.size, y: view.y + dy / pointers.size, moved: true });
    if (!other) return apply();
    const { left, top } = size();
    const middle = [(now[0] + other[0]) / 2 - left, (now[1] + other[1]) / 2 - top];
    zoom(distance(now, other) / distance(last, other), ...middle);
  });
  for (const type of ["pointerup", "pointercancel", "pointerleave"]) {
    svg.addEventListener(type, (event) => pointers.delete(event.pointerId) && apply());
  }
  // A touchpad's pinch arrives with Ctrl.
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey && !fillsScreen()) return;
    event.preventDefault();
    const step = Math.max(-40, Math.min(40, event.deltaY));
    zoom(Math.exp(-step / 160), event.clientX - size().left, event.clientY - size().top);
  });

  return { size, apply, zoom, wholeScale, fit, follow, reveal, beyond, page, dragged: () => travelled >= 5 };
}
