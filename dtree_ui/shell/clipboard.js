// Browsers give a page no clipboard over plain http, so Streamlit's copy buttons would do nothing
// on a local network. The older command still works there.
navigator.clipboard ??= {
  async writeText(text) {
    const focused = document.activeElement;
    const box = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
    box.style.cssText = "position: fixed; top: 0; opacity: 0";
    document.body.append(box);
    box.select();
    const isCopied = document.execCommand("copy");
    box.remove();
    focused?.focus({ preventScroll: true });
    if (!isCopied) throw new Error("The browser refused to copy.");
  },
};
