document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  target.previousElementSibling.select();
  // The newer clipboard API is missing on plain HTTP, which is how a local network is served.
  if (document.execCommand("copy")) target.textContent = "Copied";
});
