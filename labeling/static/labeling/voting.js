// Keys for the voting screen, and the guards around its requests.

const NEXT_REGION = { negative: "positive", positive: "boundary", boundary: "negative" };
const BUTTONS = { enter: "cast", s: "skip", u: "undo" };
// Nobody reads a document this fast: an untouched ballot sent so soon is the second half of a double press.
const TOO_SOON_MS = 400;
const unsaved = document.getElementById("unsaved");
let shownAt = -Infinity;

// By position for digits and when an input method holds the key, so that French and Chinese keyboards work too.
function keyOf(event) {
  const byPosition = /^(?:Digit|Numpad)(\d)$/.exec(event.code) ?? (event.key === "Process" && /^Key(.)$/.exec(event.code));
  return (byPosition ? byPosition[1] : event.key).toLowerCase();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = keyOf(event);
  if (key === "enter" && event.target.closest("a, button, summary")) return;
  const field = document.querySelector(`.field-choice[data-key="${CSS.escape(key)}"]`);
  const button = document.getElementById(BUTTONS[key]);
  if (!field && !button) return;
  event.preventDefault();
  if (event.repeat || document.querySelector("form.htmx-request")) return;
  const next = field && NEXT_REGION[field.querySelector(":checked").value];
  (button ?? field.querySelector(`[value=${next}]`)).click();
  field?.scrollIntoView({ block: "nearest", behavior: "instant" });
});

document.addEventListener("change", () => (shownAt = -Infinity));

document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target.id === "ballot" && performance.now() - shownAt < TOO_SOON_MS) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", (event) => {
  // An ended session answers with the sign-in page, which must not pass for the next document.
  if (new URL(event.detail.xhr.responseURL).pathname !== event.detail.pathInfo.requestPath) {
    event.preventDefault();
    location.reload();
  }
});

document.addEventListener("htmx:afterSwap", () => {
  shownAt = performance.now();
  unsaved.hidden = true;
});

for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  document.addEventListener(failure, (event) => {
    if (event.detail.requestConfig.verb !== "post") return;
    unsaved.hidden = false;
    window.scrollTo(0, 0);
  });
}
