// A table of rules. `data` comes from rule_table.py, and its `selected` is the page's one selection.

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function makeTable({ name: ariaLabel, columns, nodes }, select) {
  const table = Object.assign(document.createElement("table"), { ariaLabel });
  const [head, body] = [add(add(table, "thead"), "tr"), add(table, "tbody")];
  const rows = columns.rule.values.map((_, i) => {
    const row = add(body, "tr", nodes ? { node: nodes[i], onclick: () => select(nodes[i]) } : {});
    for (const [name, { label, kind, texts }] of Object.entries(columns)) {
      const cell = add(row, "td", { className: `${kind} ${name}` });
      cell.dataset.label = label;
      (nodes && cell === row.firstChild ? add(cell, "button") : cell).textContent = texts[i];
    }
    return row;
  });
  for (const { label, meaning, kind, values } of Object.values(columns)) {
    const heading = add(head, "th", { className: kind, title: meaning });
    add(heading, "button", { textContent: label }).onclick = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of head.children) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const compare = (a, b) =>
        (a === null) - (b === null) || sign * (kind === "figure" ? a - b : a.localeCompare(b));
      body.append(...[...rows.keys()].sort((i, j) => compare(values[i], values[j])).map((i) => rows[i]));
    };
  }
  return table;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const box = parentElement.querySelector(".box") ?? add(parentElement, "div", { className: `box ${data.name}` });
  const hint = parentElement.querySelector(".hint") ?? add(parentElement, "p", { className: "hint" });
  box.style.maxHeight = `${data.height}px`;
  hint.textContent = "Scroll the table to see the rest.";
  const content = JSON.stringify([data.columns, data.nodes]);
  if (box.content !== content) {
    box.replaceChildren(makeTable(data, (id) => setTriggerValue("clicked", { id })));
    box.content = content;
    box.sizes?.disconnect();
    box.sizes = new ResizeObserver(() => (hint.hidden = box.scrollHeight <= box.clientHeight + 8));
    for (const part of [box, box.firstChild]) box.sizes.observe(part);
  }
  for (const row of box.querySelectorAll("tbody tr:has(button)")) {
    const isSelected = row.node === data.selected;
    row.querySelector("button").ariaPressed = isSelected;
    const top = row.offsetTop - box.querySelector("thead").offsetHeight;
    const isHidden = top < box.scrollTop || row.offsetTop + 30 > box.scrollTop + box.clientHeight;
    if (isSelected && box.selected !== data.selected && isHidden) box.scrollTop = top;
  }
  box.selected = data.selected;
}
