// A field is sent only when it loses the focus, and a button holds what the last run gave it. So a
// click that follows a change to a field is held. A token goes to the server behind the change, and
// once the run that returns it has drawn the page, the click is made again on the new button.
// A link is also held after a press: its message would end the run before that reached the button.

const FIELDS = `.stTextInput, .stTextArea, .stNumberInput, .stDateInput, .stSelectbox,
  .stMultiSelect, .stCheckbox, .stRadio, .stButtonGroup`;
// Streamlit waits 200 ms before it sends a change to one of these, and longer on a busy computer.
const SLOW_FIELD_MS = 600;
const SLOW_FIELDS = ".stDataFrame, .gdg-clip-region, .stSlider";
const LINKS = '[data-testid="stSidebarNavLink"], [data-testid="stPageLink-NavLink"]';
const BUTTONS = `${LINKS}, .stButton button, .stDownloadButton button, .actions button,
  button[aria-label="Copy to clipboard"], button[aria-label="Download as CSV"]`;
// Streamlit keeps such a value on screen, and never sends it.
const INVALID = '.stNumberInput [role="alert"], .stDateInput [data-has-error], .gdg-invalid';
const TICK_MS = 40;
// A run that starts another is idle for a moment, and a new button's code may still be loading.
const QUIET_TICKS = 3;
const MOST_TICKS = 50;
const MOST_PRESS_MS = 10_000;

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const isShown = (element) => element.checkVisibility?.() ?? element.getClientRects().length > 0;
const labelOf = (button) => button.getAttribute("aria-label") ?? button.textContent.trim();
const invalidField = () => all(INVALID).find(isShown);
const errors = () => all('[data-testid="stAlertContentError"]').map((each) => each.textContent);

let isRepeating = false;
const isIdle = () => document.querySelector(".stApp").dataset.testScriptState === "notRunning";
// A bar that shows a share of the rows is no sign of work.
const isWorking = () => all(".stProgress").some((bar) => !bar.closest(".st-key-share_bar"));

// The last press of a button, until its run has ended or has begun long work.
let press = null;

function watchPress(target) {
  if (!target.closest?.(".stButton button, .stFormSubmitButton button")) return;
  press?.end();
  let hasBegun = !isIdle();
  const look = () => {
    hasBegun ||= !isIdle();
    if (hasBegun && (isIdle() || isWorking())) press.end();
  };
  const observer = new MutationObserver(look);
  observer.observe(document.querySelector(".stApp"), { attributes: true });
  const timers = [setInterval(look, TICK_MS), setTimeout(() => press.end(), MOST_PRESS_MS)];
  press = {
    end() {
      observer.disconnect();
      timers.forEach((timer) => clearTimeout(timer));
      press = null;
    },
  };
}

// Each run withdraws the files that the last one offered, so a click that crosses a run fails. It
// is made once more, on the file that took its place.
function repeatIfWithdrawn(button) {
  const box = button.closest?.("button")?.closest(".stDownloadButton");
  if (!box || isRepeating) return;
  let ticks = 0, hasFailed = false;
  const watch = setInterval(() => {
    hasFailed ||= Boolean(box.querySelector('[data-testid="stDownloadButtonError"]'));
    const isDue = hasFailed && isIdle();
    if (isDue || ++ticks > 150 || !box.isConnected) clearInterval(watch);
    if (!isDue) return;
    isRepeating = true;
    all("button", box).find(isShown)?.click();
    isRepeating = false;
  }, 200);
}

function buttonsLabelled(label) {
  const components = all(".stBidiComponent, .stBidiComponent *").map((each) => each.shadowRoot);
  return [document, ...components.filter(Boolean)]
    .flatMap((root) => all(BUTTONS, root))
    .filter((button) => labelOf(button) === label && isShown(button));
}

// A run may replace the button. Its successor has the same label, and the same place among those.
function successorOf({ button, label, peers }) {
  const now = buttonsLabelled(label);
  if (now.includes(button)) return button;
  return now.length === peers.length ? now[peers.indexOf(button)] : undefined;
}

function isRedrawn(button) {
  const element = (button.getRootNode().host ?? button).closest(".stElementContainer");
  return element?.dataset.stale === "false" && !element.dataset.retained;
}

function start() {
  const server = { send: null, returned: null };
  const held = [];
  let field = null, isChanged = false, delay = 0, token = null, pressed = null;
  let ticks = 0, timer = null, isReplaying = false;

  function noteChange({ target }) {
    // A form sends its fields with its own button.
    if (!target.closest?.(`${FIELDS}, ${SLOW_FIELDS}`) || target.closest(".stForm")) return;
    field = target;
    isChanged = true;
    if (target.closest(SLOW_FIELDS)) delay = SLOW_FIELD_MS;
  }

  // The click to hold, with what was on screen when it was made, or null if it may go ahead.
  function earlyClick(event) {
    const button = event.composedPath()[0].closest?.(BUTTONS);
    if (!button || button.disabled || isReplaying) return null;
    if (event.button || event.ctrlKey || event.metaKey || event.shiftKey) return null;
    const label = labelOf(button), isLink = button.matches(LINKS);
    if (label === "Cancel") return null; // It is there to end the wait.
    // An invalid value never stops the user from leaving, or from undoing.
    const needsFields = !isLink && !button.closest('[data-testid="stSidebar"]');
    const isInvalid = needsFields && Boolean(invalidField());
    if (!isChanged && !held.length && !isInvalid && !(isLink && press)) return null;
    const seen = { text: field?.value, errors: errors(), x: event.clientX, y: event.clientY };
    return { button, label, peers: buttonsLabelled(label), isLink, needsFields, isInvalid, seen };
  }

  function hold(click) {
    held.push(click);
    document.documentElement.dataset.clickHeld = "";
    timer ??= setInterval(tick, TICK_MS);
    if (!isChanged) return;
    if (document.activeElement === field) field.blur();
    const next = (token = `${Math.random()}`);
    setTimeout(() => next === token && server.send(next), TICK_MS + delay);
    isChanged = false;
    delay = 0;
  }

  // The server refuses a value with an error, and may put the previous value back in its field.
  function isRefused({ needsFields, isInvalid, seen }) {
    if (isInvalid || (needsFields && invalidField())) return true;
    const isPutBack = field?.value !== seen.text || (seen.text !== undefined && !field.isConnected);
    return errors().some((error) => !seen.errors.includes(error) || isPutBack);
  }

  function tick() {
    const [click] = held, button = successorOf(click);
    // Long work is waited for only by a button that it has yet to redraw.
    const isReady = click.isLink || (button && isRedrawn(button));
    const isDue = !press && (isIdle() || (isReady && isWorking()));
    ticks = server.returned === token && isDue ? ticks + 1 : 0;
    if (ticks < QUIET_TICKS) return;
    if (!click.isLink && isRefused(click)) {
      invalidField()?.closest(FIELDS)?.querySelector('input, [role="spinbutton"]')?.focus();
    } else if (button && !button.disabled) {
      isReplaying = true;
      button.click();
      isReplaying = false;
    } else if (ticks < MOST_TICKS) {
      return;
    }
    held.shift();
    ticks = 0;
    if (held.length) return;
    timer = clearInterval(timer);
    delete document.documentElement.dataset.clickHeld;
  }

  const on = (type, listener) => window.addEventListener(type, listener, true);
  for (const type of ["pointerdown", "keydown", "input", "paste"]) on(type, noteChange);
  // The press sends the field, so the button may have moved or gone before it is released.
  on("pointerdown", (event) => (pressed = earlyClick(event)));
  on("keydown", () => (pressed = null));
  on("pointerup", ({ clientX, clientY }) => {
    if (!pressed || Math.hypot(clientX - pressed.seen.x, clientY - pressed.seen.y) > 5) return;
    pressed.isHeld = true;
    hold(pressed);
  });
  on("click", (event) => {
    const click = earlyClick(event);
    if (!click) {
      watchPress(event.target);
      return repeatIfWithdrawn(event.target);
    }
    event.preventDefault();
    event.stopImmediatePropagation();
    if (pressed?.button !== click.button) hold(click);
    else if (!pressed.isHeld) hold(pressed);
    pressed = null;
  });
  return server;
}

export default function ({ data, setStateValue }) {
  const server = (window.dtreeHeldClicks ??= start());
  server.send = (token) => setStateValue("token", token);
  server.returned = data.token ?? server.returned;
}
