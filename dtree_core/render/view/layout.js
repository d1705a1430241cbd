// Where each unfolded node goes. Nothing here touches the page.

const PILL = 18; // Room below a card for its fold button.
const LEAST_TEXT = 8; // In pixels. A small tree opens whole if its small text is then this large.
const LEAST_TO_INSPECT = 10; // The same where the tree is what the page is for, and not a preview.
const LEAST_LABEL = 8.5; // The same for the labels of edges, which are set smaller when long.
const COMFORTABLE = 0.96; // The least scale for any other tree, which is folded to keep it.
const SMALLEST = 0.76; // A preview shrinks this far to be seen whole.
const BESIDE_INSPECTOR = 0.88; // A tree shrinks this far before it folds, to make room for the inspector.
const SMALL_TREE = 12; // Up to this many leaves, being whole matters more than detail.
const FEWEST = 7; // A picture with fewer nodes says too little about a tree.
const MOST_VISIBLE = 600; // No further depth unfolds once this many nodes show.
const TALLEST = 590; // A view grows this far to show a small tree whole.
const TALLEST_TO_INSPECT = 760;
const MARGIN = { width: 16, height: 12 };

// A node, or the scene's words, with `level` steps less detail.
const simplified = (part, level) => ({ ...part, ...part.simpler[level - 1] });

// Nodes by number, each with the children that have been sent so far.
// `legible` is the least scale at which a card can be read.
function linked(data, level) {
  const legible = (data.selectable ? LEAST_TO_INSPECT : LEAST_TEXT) / simplified(data, level).smallText;
  const nodes = new Map(
    data.nodes.map((node) => [node.id, { ...simplified(node, level), legible, children: [] }]),
  );
  for (const node of nodes.values()) {
    const parent = nodes.get(node.parent);
    node.depth = parent ? parent.depth + 1 : 0;
    parent?.children.push(node);
  }
  return nodes;
}

// The visible nodes, each with the middle of its card's top edge, and the box around them all.
function arrange(root, open, sideways) {
  const top = d3.hierarchy(root, (node) => (open.has(node.id) ? node.children : null));
  const placed = top.descendants();
  const breadth = ({ data }) => (sideways ? data.height + 2 * Math.max(data.label_height - 11, 8) + 8 : data.width + 8);
  d3
    .tree()
    .nodeSize([1, 1])
    .separation((a, b) => (breadth(a) + breadth(b)) / 2 + (a.parent === b.parent ? 0 : 6))(top);

  const [extents, labels] = [[], []];
  for (const { depth, data } of placed) {
    extents[depth] = Math.max(extents[depth] ?? 0, sideways ? data.width : data.height);
    labels[depth] = Math.max(labels[depth] ?? 0, data.label_height);
  }
  const starts = [0];
  for (const [depth, extent] of extents.entries()) {
    const edge = extent < 60 ? 16 : 22; // Small cards lie closer, so their edges need less room.
    starts.push(starts.at(-1) + extent + (sideways ? 62 : labels[depth + 1] + edge));
  }

  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const node of placed) {
    const { width, height, hides } = node.data;
    [node.x, node.y] = sideways
      ? [starts[node.depth] + width / 2, node.x - height / 2]
      : [node.x, starts[node.depth]];
    box.left = Math.min(box.left, node.x - width / 2);
    box.right = Math.max(box.right, node.x + width / 2 + (sideways && hides ? 76 : 0));
    box.top = Math.min(box.top, node.y - node.data.label_height - 12);
    box.bottom = Math.max(box.bottom, node.y + height + (hides ? PILL : 8));
  }
  return { placed, box };
}

function scaleToFit(box, size) {
  return Math.min(
    (size.width - MARGIN.width) / (box.right - box.left),
    (size.height - MARGIN.height) / (box.bottom - box.top),
  );
}

// The least scale at which these cards and their labels can be read.
function legibleScale(placed) {
  const sizes = placed.map(({ data }) => data.label_size || Infinity);
  return Math.max(placed[0].data.legible, LEAST_LABEL / Math.min(...sizes));
}

const isLegible = ({ placed, box }, size) => scaleToFit(box, size) >= legibleScale(placed);

// The nodes to unfold to see all that is below `root`, or null if that is not legible in this size.
function unfoldWhole(root, sideways, size) {
  const all = d3.hierarchy(root).descendants().map((node) => node.data);
  if (all.some((node) => node.hides && !node.children.length)) return null;
  const open = new Set(all.filter((node) => node.hides).map((node) => node.id));
  return isLegible(arrange(root, open, sideways), size) ? open : null;
}

const rootOf = (data, level) => linked(data, level).get(data.nodes[0].id);

// The height in which a small tree is comfortable to read whole, or 0 if it cannot be, in this size.
function heightForWhole(root, sideways, size) {
  const open = d3.hierarchy(root).leaves().length <= SMALL_TREE && unfoldWhole(root, sideways, size);
  if (!open) return 0;
  const { placed, box } = arrange(root, open, sideways);
  const scale = Math.min(Math.max(COMFORTABLE, legibleScale(placed)), scaleToFit(box, size));
  return Math.ceil(scale * (box.bottom - box.top)) + MARGIN.height + 1;
}

// The most detail that legibly shows a small tree whole, or enough of any other. Each level of
// detail has its own size. A brief view opens with the least.
function bestLevel(data, sizes) {
  if (data.brief) return sizes.length - 1;
  const { above, sideways } = data;
  const roots = sizes.map((_, level) => rootOf(data, level));
  if (roots[0].hides <= SMALL_TREE) {
    const level = roots.findIndex((root, level) => unfoldWhole(root, sideways, sizes[level]));
    if (level >= 0) return level;
  }
  const counts = roots.map((root, level) => {
    const { placed, box } = arrange(root, unfoldWhatFits(root, above, sideways, sizes[level]), sideways);
    return scaleToFit(box, sizes[level]) >= legibleScale(placed) ? Math.min(placed.length, FEWEST) : 0;
  });
  return counts.indexOf(Math.max(...counts));
}

// Unfold the branches that gain most first, each only if the text then stays legible. With `among`, only
// those may unfold, and the text may be smaller so that they do.
function unfoldWhatFits(root, forced, sideways, size, among = null) {
  const whole = !among && root.hides <= SMALL_TREE && unfoldWhole(root, sideways, size);
  if (whole) return whole;
  const open = new Set([root.id, ...forced]);
  const fits = () => {
    const { placed, box } = arrange(root, open, sideways);
    return scaleToFit(box, size) >= (among ? BESIDE_INSPECTOR : Math.max(COMFORTABLE, legibleScale(placed)));
  };
  const waiting = fits() ? [root] : [];
  for (let tries = 0; waiting.length && tries < 120; tries++) {
    const node = waiting.sort((a, b) => b.rank - a.rank).pop();
    if (!node.children.length) continue;
    if (!open.has(node.id) && (!among || among.has(node.id))) {
      open.add(node.id);
      if (!fits()) open.delete(node.id);
    }
    if (open.has(node.id)) waiting.push(...node.children);
  }
  return open;
}

// The nodes to unfold to see down to this depth, as far as they have been sent.
function unfoldTo(root, depth) {
  const open = new Set();
  for (let [layer, shown] = [[root], 1]; layer[0]?.depth < depth && shown < MOST_VISIBLE; shown += layer.length) {
    for (const node of layer) if (node.hides) open.add(node.id);
    layer = layer.flatMap((node) => node.children);
  }
  return open;
}

function edgePath(parent, child, sideways) {
  if (sideways) {
    const [x0, y0] = [parent.x + parent.data.width / 2, parent.y + parent.data.height / 2];
    const [x1, y1] = [child.x - child.data.width / 2, child.y + child.data.height / 2];
    return `M${x0} ${y0}C${(x0 + x1) / 2} ${y0} ${(x0 + x1) / 2} ${y1} ${x1} ${y1}`;
  }
  const [y0, y1] = [parent.y + parent.data.height, child.y - 14];
  const middle = (y0 + y1) / 2 - 2;
  return `M${parent.x} ${y0}C${parent.x} ${middle} ${child.x} ${middle} ${child.x} ${y1}V${child.y}`;
}
