// Django's admin leaves these controls with no name for a screen reader. Its own scripts add some of them on load.
addEventListener("load", () => setTimeout(() => {
  document.getElementById("searchbar")?.setAttribute("aria-label", "Search");
  for (const input of document.querySelectorAll(".vDateField, .vTimeField")) {
    const field = input.closest(".form-row").querySelector("label, legend").textContent;
    input.setAttribute("aria-label", `${field} ${input.matches(".vDateField") ? "date" : "time"}`);
  }
  for (const hint of document.querySelectorAll("span.help-tooltip")) hint.setAttribute("role", "img");
}));
