// A double press is one action. The server holds forms to the same rule, in socialrec/submissions.

// Nobody reads an answer this fast: pressing the button that it brought is the second half of a double press.
const TOO_SOON_MS = 400;
// A visitor who has stopped a slow page may send its form again after this long.
const SENDING_MS = 5000;
const RESEND_AFTER_MS = 1000;

const sentAt = new WeakMap();
let nonce;
let lastSwap;

const isPost = (form) => form?.matches("[method=post], [hx-post]");

// The server takes a post that it has seen before for a repeat, unless this has changed.
function beginNewAction() {
  nonce = crypto.getRandomValues(new Uint32Array(2)).join("-");
  lastSwap = undefined;
}

beginNewAction();
addEventListener("change", beginNewAction, { capture: true });
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  beginNewAction();
  for (const form of document.forms) sentAt.delete(form);
});

addEventListener("formdata", ({ target, formData }) => {
  if (isPost(target) && !target.matches("[data-resend]")) formData.set("submission", nonce);
}, { capture: true });

// The count of clicks goes on when the first has already brought a new button, or a new page, under the pointer.
addEventListener("click", (event) => {
  if (event.detail > 1 && isPost(event.target.closest("button")?.form)) event.preventDefault();
}, { capture: true });

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !isPost(form)) return; // htmx has taken it
  if (performance.now() - sentAt.get(form) < SENDING_MS) event.preventDefault();
  else sentAt.set(form, performance.now());
});

document.addEventListener("htmx:confirm", (event) => {
  const { elt, verb, triggeringEvent } = event.detail;
  if (verb !== "post" || triggeringEvent?.type !== "submit") return;
  if (elt.matches(".htmx-request") || isSecondPress(triggeringEvent.submitter)) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", ({ detail: { target, shouldSwap, requestConfig } }) => {
  const button = requestConfig.triggeringEvent?.submitter;
  if (!shouldSwap || !button) return;
  beginNewAction();
  const parent = target.parentElement;
  lastSwap = { parent, index: [...parent.children].indexOf(target), label: button.textContent, at: performance.now() };
});

function isSecondPress(button) {
  if (!lastSwap || performance.now() - lastSwap.at > TOO_SOON_MS) return false;
  return button?.textContent === lastSwap.label && lastSwap.parent.children[lastSwap.index]?.contains(button);
}

const waiting = document.querySelector("form[data-resend]");
if (waiting) setTimeout(() => waiting.requestSubmit(), RESEND_AFTER_MS);
