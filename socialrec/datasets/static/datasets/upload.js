// Files dropped anywhere on the page, or chosen, are uploaded at once, with progress.

import { causeOf } from "../socialrec/failures.js";

const form = document.querySelector("#upload");

function fail(cause) {
  const alert = form.querySelector("[role=alert]");
  alert.textContent = `Nothing was uploaded. ${cause}`;
  alert.hidden = false;
  form.querySelector("progress").hidden = true;
  form.elements.files.value = ""; // or choosing the same files again would do nothing
}

function upload(files) {
  const progress = form.querySelector("progress");
  if (!files.length || !progress.hidden) return;
  if (files.reduce((total, file) => total + file.size, 0) > Number(form.dataset.largest)) {
    return fail(form.dataset.tooLarge);
  }
  const body = new FormData(form);
  body.delete("files");
  for (const file of files) body.append("files", file);

  progress.value = 0;
  progress.hidden = false;
  form.querySelector("[role=alert]").hidden = true;
  const request = new XMLHttpRequest(); // fetch does not report an upload's progress
  request.upload.onprogress = (event) => (progress.value = event.loaded / event.total);
  request.onerror = () => fail(`${causeOf(request)} If you dropped a folder, drop the files in it, or a zip of it.`);
  request.onload = () => {
    if (request.status !== 201) return fail(causeOf(request));
    addEventListener("pageshow", () => location.reload()); // Back would find this upload still running
    location.assign(request.getResponseHeader("Location"));
  };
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
