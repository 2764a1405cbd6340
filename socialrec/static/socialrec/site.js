// When a session has ended, htmx is handed the sign-in page in place of its fragment. Go there properly instead.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (new URL(detail.xhr.responseURL).pathname === document.body.dataset.signIn) {
    detail.shouldSwap = false;
    location.reload();
  }
});
