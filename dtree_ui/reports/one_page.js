// Unfolds the report for print, and shrinks the summary, if it must, until it fits one page.

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  const unfold = (open) => folded.forEach((each) => (each.open = open));
  unfold(true);
  addEventListener("afterprint", () => unfold(false), { once: true });
  const [width, height] = [680, 930]; // In pixels, within the margins of both A4 and Letter.
  const summary = document.getElementById("summary");
  summary.classList.add("as-printed");
  let fit = 1;
  for (; fit > 0.5; fit -= 0.02) {
    summary.style.width = `${width / fit}px`;
    if (summary.offsetHeight * fit <= height) break;
  }
  summary.classList.remove("as-printed");
  summary.style.cssText = `--fit: ${fit}`;
});
