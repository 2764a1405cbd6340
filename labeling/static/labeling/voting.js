// Keys for the voting screen.

const NEXT_REGION = { negative: "positive", positive: "boundary", boundary: "negative" };
const BUTTONS = { enter: "cast", s: "skip", u: "undo" };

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
