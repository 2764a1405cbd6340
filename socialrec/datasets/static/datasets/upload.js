// Files dropped anywhere on the page, or chosen, are uploaded at once, with progress.

const form = document.querySelector("#upload");

function fail(message) {
  const alert = form.querySelector("[role=alert]");
  alert.textContent = message;
  alert.hidden = false;
  form.querySelector("progress").hidden = true;
}

function upload(files) {
  if (!files.length) return;
  if (files.reduce((total, file) => total + file.size, 0) > Number(form.dataset.largest)) {
    return fail(form.dataset.tooLarge);
  }
  const body = new FormData(form);
  body.delete("files");
  for (const file of files) body.append("files", file);

  const progress = form.querySelector("progress");
  progress.hidden = false;
  form.querySelector("[role=alert]").hidden = true;
  const request = new XMLHttpRequest(); // fetch does not report an upload's progress
  request.upload.onprogress = (event) => (progress.value = event.loaded / event.total);
  request.onerror = () => fail("The upload failed. If you dropped a folder, drop the files in it, or a zip of it.");
  request.onload = () =>
    request.status === 201
      ? location.assign(request.getResponseHeader("Location"))
      : fail("The server refused the upload. Reload the page and try again.");
  request.open("POST", location.pathname);
  request.setRequestHeader("X-Requested-With", "XMLHttpRequest");
  request.send(body);
}

if (form) {
  form.elements.files.addEventListener("change", (event) => upload([...event.target.files]));
  addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("is-over");
  });
  addEventListener("dragleave", () => form.classList.remove("is-over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("is-over");
    upload([...event.dataTransfer.files]);
  });
}
