// The Jottings editor: autosave and images. Without it, the form still saves with its button.
"use strict";

const SAVE_AFTER_MS = 1500;
const editor = document.getElementById("editor");
const { title, content, base, csrf } = editor.elements;
const status = editor.querySelector("[role=status]");
const imageProblem = document.getElementById("image-problem");
const clashes = document.getElementById("clashes");
const typed = () => JSON.stringify({ title: title.value, content: content.value });

let saved = clashes.hidden ? typed() : null;
let work = Promise.resolve();
let timer;

function showStatus() {
  const images = imageProblem.hidden ? "Saved" : "The image was not added";
  status.textContent = typed() === saved ? images : "Not saved";
}

/** One request at a time, so that each save begins from the text that the last one left. */
function queue(task) {
  work = work.then(task).catch((error) => {
    showProblem(editor, `${error.message} Your text is still here; Done tries again.`);
    showStatus();
  });
  return work;
}

async function send(method, address, body, headers) {
  const response = await fetch(address, { method, body, headers: { "X-CSRF-Token": csrf.value, ...headers } }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const answer = await response.json().catch(() => ({ error: `it answered ${response.status}` }));
  if (answer.error && !answer.clashes) throw new Error(`The server refused: ${answer.error}.`);
  return answer;
}

/** Takes in what others have written, and keeps the caret by the text that it was in. */
function replaceText(field, text) {
  const { value, selectionEnd: caret, scrollTop } = field;
  if (value === text) return;
  const [before, after] = [value.slice(0, caret), value.slice(caret)];
  const lead = before.slice(before.trimEnd().lastIndexOf("\n") + 1);
  field.value = text;
  let place = caret;
  if (text.endsWith(after) && !text.startsWith(before)) place = text.length - after.length;
  else if (!text.startsWith(before) && text.includes(lead)) place = text.indexOf(lead) + lead.length;
  field.setSelectionRange(place, place);
  field.scrollTop = scrollTop;
}

function take(shown, stored) {
  replaceText(title, shown.title);
  replaceText(content, shown.content);
  base.value = JSON.stringify({ title: stored.title, content: stored.content });
}

function showClashes(found) {
  const rows = found.map((clash) => {
    const row = clashes.querySelector("template").content.cloneNode(true);
    for (const part of row.querySelectorAll("[data-part]")) part.textContent = clash[part.dataset.part];
    return row;
  });
  clashes.querySelector("tbody").replaceChildren(...rows);
  clashes.hidden = !found.length;
  if (found.length) clashes.scrollIntoView({ block: "center" });
}

/** After a clash nothing is saved until Done, so that their text is never replaced unseen. */
async function save({ isSettled = false } = {}) {
  const sent = typed();
  if (sent !== saved && (clashes.hidden || isSettled)) {
    const page = JSON.stringify({ ...JSON.parse(sent), base: JSON.parse(base.value) });
    const answer = await send("PUT", `/jottings/pages/${editor.dataset.page}`, page, { "Content-Type": "application/json" });
    showProblem(editor, "");
    if (typed() !== sent) {
      if (!answer.clashes) [base.value, saved] = [sent, null];
      return save({ isSettled }); // more was typed meanwhile
    }
    take(answer.merged ?? answer, answer.current ?? answer);
    showClashes(answer.clashes ?? []);
    saved = answer.clashes ? null : typed();
  }
  showStatus();
}

async function upload(file) {
  status.textContent = `Sending ${file.name}`;
  const form = new FormData();
  form.append("file", file);
  form.append("page_id", editor.dataset.page);
  try {
    const { url } = await send("POST", "/jottings/upload", form);
    content.setRangeText(`![${file.name.replace(/[[\]\\]/g, "")}](${url})\n`, content.selectionEnd, content.selectionEnd, "end");
  } catch (error) {
    imageProblem.append(`${file.name} was not added. ${error.message} `);
    imageProblem.hidden = false;
  }
  await save();
}

function attach(files, event) {
  if (!files.length) return;
  event.preventDefault();
  Object.assign(imageProblem, { textContent: "", hidden: true });
  for (const file of files) queue(() => upload(file));
}

editor.addEventListener("input", ({ target }) => {
  if (target.type === "file" || !clashes.hidden) return;
  status.textContent = "Saving";
  clearTimeout(timer);
  timer = setTimeout(() => queue(save), SAVE_AFTER_MS);
});
editor.addEventListener("submit", async (event) => {
  event.preventDefault();
  const isSettled = !clashes.hidden;
  const failuresSeen = imageProblem.textContent;
  await queue(() => save({ isSettled }));
  if (typed() === saved && imageProblem.textContent === failuresSeen) location.assign(editor.getAttribute("action"));
});
editor.querySelector("[type=file]").addEventListener("change", (event) => {
  attach([...event.target.files], event);
  event.target.value = ""; // so that the same file can be tried again
});
content.addEventListener("paste", (event) => attach([...event.clipboardData.files], event));
content.addEventListener("drop", (event) => attach([...event.dataTransfer.files], event));
addEventListener("beforeunload", (event) => typed() !== saved && event.preventDefault());
