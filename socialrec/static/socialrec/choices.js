// Keeps a choice and its results together: the latest request wins, and one that fails takes its choice back.

// By the element that shows the results: the latest request for it.
const latest = new WeakMap();

const isPoll = (element) => element.matches("[hx-trigger^=every]");
// Taking back what someone is typing would be worse than hiding the results that it has outdated.
const isTyped = (element) => element.matches("[hx-trigger^=input]");

// Each value that an element's controls hold, with the property in which the browser keeps the value to go back to.
function valuesOf(element) {
  const controls = element.querySelectorAll("option, input:not([type=hidden], [type=file])");
  return [...(element.matches("input") ? [element] : controls)].map((control) => {
    const [now, shown] = control.matches("option")
      ? ["selected", "defaultSelected"]
      : control.matches("[type=checkbox], [type=radio]")
        ? ["checked", "defaultChecked"]
        : ["value", "defaultValue"];
    return { control, now, shown, sent: control[now] };
  });
}

function keep(values) {
  for (const { control, shown, sent } of values) control[shown] = sent;
}

function takeBack(values) {
  const hasChangedAgain = values.some(({ control, now, sent }) => control[now] !== sent);
  if (hasChangedAgain) return;
  for (const { control, now, shown } of values) control[now] = control[shown];
}

// This event comes before htmx would queue the request behind an older one, whose answer then removes its element.
document.addEventListener("htmx:confirm", ({ detail: { elt, target, triggeringEvent } }) => {
  const older = latest.get(target);
  if (!older || isPoll(elt)) return;
  // An action must reach the server. A change of choice is overtaken, unless its element sets an order of its own.
  const isChange = older.trigger === "change" && triggeringEvent?.type === "change" && !elt.closest("[hx-sync]");
  if (older.verb === "get" || isChange) older.xhr.abort();
});

document.addEventListener("htmx:beforeSend", ({ detail: { xhr, target, requestConfig } }) => {
  const { elt, verb, triggeringEvent } = requestConfig;
  if (isPoll(elt)) return;
  const trigger = triggeringEvent?.type;
  // A request also carries the choices of the one that it has overtaken.
  const sources = new Set(latest.get(target)?.sources);
  if (!isTyped(elt) && (trigger === "change" || (trigger === "submit" && verb === "get"))) sources.add(elt);
  // htmx.ajax() sends from the body, for a choice that only its own script could take back.
  const outdates = isTyped(elt) || elt === document.body;
  const request = { xhr, verb, trigger, sources, outdates, values: [...sources].flatMap(valuesOf) };
  latest.set(target, request);
  if (sources.size || outdates) target.setAttribute("aria-busy", "true");
});

// Before the swap, which may take away both the target and the element that would report the end of the request.
document.addEventListener("htmx:beforeSwap", ({ detail }) => settle(detail, !detail.isError));
document.addEventListener("htmx:sendError", ({ detail }) => settle(detail, false));
document.addEventListener("htmx:timeout", ({ detail }) => settle(detail, false));

function settle({ xhr, target }, hasSucceeded) {
  const request = latest.get(target);
  if (request?.xhr !== xhr) return;
  latest.delete(target);
  target.removeAttribute("aria-busy");
  (hasSucceeded ? keep : takeBack)(request.values);
  if (hasSucceeded || request.outdates) target.classList.toggle("is-outdated", !hasSucceeded);
}
