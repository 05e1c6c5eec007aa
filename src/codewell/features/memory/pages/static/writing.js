// Forms that write. None is sent twice, and one marked `data-keeps-text` stays in view until it has been saved.
"use strict";

const sending = new Set();
const unsaved = new Set();

function showProblem(form, text) {
  const notice = form.querySelector(".notice[role=alert]");
  Object.assign(notice, { textContent: text, hidden: !text });
  if (text) notice.scrollIntoView({ block: "center" });
}

/** Why the server refused, from the page that it sent. */
function refusalIn(page, response) {
  if (response.status === 401) return "You have been signed out.";
  const alert = page.querySelector("main [role=alert]");
  return (alert?.querySelector("p") ?? alert)?.textContent.trim() || `The server answered ${response.status}.`;
}

const pageOf = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

/** Returns whether it was saved. The server may send the form back, to say what is wrong with it. */
async function sendInPlace(form) {
  const response = await fetch(form.getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(form)) });
  if (response.ok) {
    unsaved.delete(form);
    form.reset();
    if (response.url === location.href.split("#")[0]) location.reload();
    else location.assign(response.url);
    return true;
  }
  const page = await pageOf(response);
  const returned = page.getElementById(form.id);
  if (returned) {
    form.replaceChildren(...returned.childNodes);
    form.querySelector("[role=alert]").scrollIntoView({ block: "center" });
  } else showProblem(form, `${refusalIn(page, response)} Your text is still here, and is not saved.`);
  return false;
}

on("submit", "form[method=post]", async (form, event) => {
  if (event.defaultPrevented) return;
  if (sending.has(form)) return event.preventDefault();
  sending.add(form);
  if (!form.matches("[data-keeps-text]")) return;
  event.preventDefault();
  form.inert = true; // or what is typed meanwhile would go with the page
  const isSaved = await sendInPlace(form).catch(() => showProblem(form, "The server cannot be reached. Your text is still here; try again."));
  form.inert = false;
  if (!isSaved) sending.delete(form);
});
on("input", "form[data-keeps-text]", (form) => {
  unsaved.add(form);
  form.querySelector("[role=status]")?.remove(); // it said that the form was saved
});

const hasText = (form) => [...form.elements].some((field) => field.matches("textarea, input:not([type=hidden])") && field.value);
addEventListener("beforeunload", (event) => [...unsaved].some(hasText) && event.preventDefault());
addEventListener("pageshow", () => sending.clear());
window.navigation?.addEventListener("navigateerror", () => sending.clear());
