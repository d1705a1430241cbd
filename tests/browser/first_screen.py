"""What a page shows before any scrolling: its words, its rows of choices and its pictures."""

from playwright.sync_api import expect

MEASURE = """() => {
  const main = document.querySelector('[data-testid=stMain]');
  const within = (selector, root = main) => [...root.querySelectorAll(selector)];
  const pictures = '[data-testid=stPlotlyChart], [data-testid^=stBidiComponent], iframe, img';
  const tables = '[data-testid=stDataFrame], table';
  const lowestEdge = (element) => element === main ? innerHeight : Math.min(
    lowestEdge(element.parentElement),
    getComputedStyle(element).overflowY === 'auto'
      ? element.getBoundingClientRect().bottom : Infinity);
  const shown = (element, box = element.getBoundingClientRect()) =>
    element.checkVisibility({visibilityProperty: true, opacityProperty: true})
    && box.width > 1 && box.height > 1 && box.top < lowestEdge(element) && box.bottom > 0;

  const words = [], walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode, parent = text.parentElement, range = new Range();
    if (parent.closest(`${pictures}, ${tables}, svg, [data-testid=stIconMaterial], [role=img]`))
      continue;
    for (const word of text.data.matchAll(/\\S*[\\p{L}\\p{N}]\\S*/gu)) {
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      if (shown(parent, range.getBoundingClientRect())) words.push(word[0]);
    }
  }
  for (const box of within('input[role=combobox], input[type=text], input[type=number]'))
    if (shown(box)) words.push(...((box.value || box.placeholder).match(/\\S+/g) ?? []));

  const rows = '[role=tablist], [data-testid=stButtonGroup], [data-testid=stRadio], '
    + '[data-testid=stHorizontalBlock]';
  const choices = (row) => within(
    row.matches('[data-testid=stHorizontalBlock]')
      ? '[data-testid=stButton], [data-testid=stDownloadButton], [data-testid=stPopover]'
      : '[role=tab], [role=radio], [aria-pressed], input[type=radio]', row)
    .filter((choice) => !choice.closest('[data-testid=stColumn]')
      || choice.closest('[data-testid=stColumn]').contains(row)).length;

  const tools = within('*').flatMap((host) => host.shadowRoot?.querySelector('.tools') ?? [])
    .map((bar) => within('button, select', bar).filter((tool) => tool.checkVisibility()).length);

  const heightInView = (element) => {
    const box = element.getBoundingClientRect();
    return shown(element) ? Math.min(box.bottom, innerHeight) - Math.max(box.top, 0) : 0;
  };
  return {
    words,
    choices: Math.max(0, ...within(rows).filter((row) => shown(row)).map(choices), ...tools),
    picture: Math.max(0, ...within(pictures).map(heightInView)),
  };
}"""


def first_screen(user):
    """The words outside pictures and tables, the most choices in a row, and a picture's pixels."""
    expect(user.main.get_by_test_id("stSkeleton")).to_have_count(0)
    return user.settle().page.evaluate(MEASURE)
