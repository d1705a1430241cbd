// Streamlit closes the sidebar after a choice only if the browser calls itself a phone. It covers
// the page on any narrow screen.
window.dtreeClosesSidebar ??= document.addEventListener("click", ({ target }) => {
  if (window.innerWidth > 768 || !target.closest?.('[data-testid="stSidebarNavLink"]')) return;
  setTimeout(() => {
    const open = '[data-testid="stSidebar"][data-collapsed="false"]';
    document.querySelector(`${open} [data-testid="stSidebarCollapseButton"] button`)?.click();
  }, 50);
}) ?? true;
