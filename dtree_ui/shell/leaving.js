// Has the browser ask before a tab is closed or reloaded, if that would lose work.
window.dtreeAsksBeforeLeaving ??= addEventListener("beforeunload", (event) => {
  if (document.querySelector(".st-key-unkept_work")) event.preventDefault();
}) ?? true;
