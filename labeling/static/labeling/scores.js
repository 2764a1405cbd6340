// Keys for the friend scores, and each row's word on whether it is saved.

const friends = document.getElementById("friends");

friends.addEventListener("keydown", (event) => {
  const value = { 0: "10", p: "pass" }[event.key.toLowerCase()] ?? event.key;
  const choice = event.target.form?.querySelector(`[name=score][value="${CSS.escape(value)}"]`);
  if (!choice || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  choice.click();
  const next = choice.closest("li").nextElementSibling;
  (next?.querySelector(":checked") ?? next?.querySelector("[name=score]"))?.focus();
});

function say(form, state) {
  const output = form.querySelector("output");
  output.textContent = friends.dataset[state];
  output.classList.toggle("text-danger", state === "unsaved");
}

friends.addEventListener("htmx:beforeRequest", ({ target }) => target.matches("form") && say(target, "saving"));

friends.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (!target.matches("form") || detail.successful) return;
  say(target, "unsaved");
  // A choice that stayed marked would look saved, and choosing it again would send nothing.
  for (const choice of target.elements.score) choice.checked = false;
});
