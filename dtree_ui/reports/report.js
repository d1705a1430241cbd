// Shows `trees` in the report, with a choice of trial if there are several.

function showTrial(trial) {
  const look = { view: `trial ${trial}`, height: 620, sideways: false, small: false };
  showTree(document.getElementById("tree"), { ...trees[trial], ...look }, {});
}

if (trees.length > 1) {
  const choice = add(document.getElementById("trials"), "select", { "aria-label": "Trial" });
  trees.forEach((_, trial) => add(choice, "option", {}, `Trial ${trial + 1}`));
  choice.onchange = () => showTrial(choice.selectedIndex);
}
// The view measures its room, so it waits until its section is unfolded.
const wholeTree = document.getElementById("whole-tree");
if (wholeTree.open) showTrial(0);
else {
  const heading = wholeTree.querySelector("summary");
  heading.addEventListener("click", () => setTimeout(showTrial, 0, 0), { once: true });
}
