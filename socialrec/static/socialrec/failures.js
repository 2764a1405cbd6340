// Says that an in-page request failed, and why. The sentences are in parts/failure.html, where they are translated.

const notice = document.getElementById("failure");
const [outcome, cause] = notice.firstElementChild.children;
const CAUSES = { 0: "offline", 403: "forbidden", 404: "gone", 410: "gone", 413: "tooLarge", 429: "busy", 502: "busy", 503: "busy", 504: "busy" };
let failedTarget;

// Why an XMLHttpRequest failed, as a sentence. An error page of ours may say more than its status does.
export function causeOf(xhr) {
  if (xhr.responseURL && new URL(xhr.responseURL).pathname === document.body.dataset.signIn) return notice.dataset.signedOut;
  const stated = new DOMParser().parseFromString(xhr.responseText, "text/html").querySelector("[data-cause]");
  return stated?.textContent ?? notice.dataset[CAUSES[xhr.status] ?? (xhr.status < 500 ? "refused" : "broken")];
}

function say({ requestConfig, target }, sentence) {
  // A poll that fails must neither hide that something was not saved, nor have a screen reader repeat itself.
  if (!notice.hidden && requestConfig.elt.matches("[hx-trigger^=every]")) return;
  outcome.textContent = requestConfig.verb === "post" ? notice.dataset.notSaved : notice.dataset.notLoaded;
  cause.textContent = sentence;
  notice.hidden = false;
  failedTarget = target;
}

document.addEventListener("htmx:sendError", ({ detail }) => say(detail, causeOf(detail.xhr)));
document.addEventListener("htmx:responseError", ({ detail }) => say(detail, causeOf(detail.xhr)));
document.addEventListener("htmx:timeout", ({ detail }) => say(detail, notice.dataset.timeout));

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.isError && (detail.target === failedTarget || !failedTarget?.isConnected)) notice.hidden = true;
});

notice.querySelector("button").addEventListener("click", () => (notice.hidden = true));
