// Shows an answer as it arrives, as plain text, and then swaps in the server's rendering of it.
"use strict";

const LOOK_EVERY_MS = 2000;
const composer = document.getElementById("composer");
const sendButton = composer.querySelector("button");
const trouble = composer.querySelector("[role=alert]");
const conversation = () => document.getElementById("conversation");
const toEnd = () => scrollTo(0, root.scrollHeight);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read; !(read = await reader.read()).done; ) {
    const events = (rest + read.value).split("\n\n");
    rest = events.pop();
    for (const event of events) yield JSON.parse(event.slice("data: ".length));
  }
}

/** Returns the failure that ended it, if any. */
async function showAnswer(response, question) {
  const text = element("p", "");
  const answer = element("article", "said arriving", text);
  conversation().querySelector(".state, .retry")?.remove();
  conversation().append(element("article", "said user", element("p", "", question)), answer);
  toEnd();
  try {
    for await (const event of eventsOf(response)) {
      const isAtEnd = root.scrollHeight - scrollY - innerHeight < 80;
      if (event.type === "answer") return;
      if (event.type === "error") return event.text;
      if (event.type === "text") text.append(event.text);
      if (event.type === "tool") {
        text.replaceChildren();
        text.before(element("small", "", event.text));
      }
      if (isAtEnd) toEnd();
    }
  } catch {
    // A broken stream is one that ended early.
  }
  answer.className = "said unfinished";
  answer.prepend(element("small", "", element("span", "badge warn", "unfinished")));
}

let follower = 0;

/** Shows the conversation as the server has it, until nothing in it is being answered. It outlasts a restart. */
async function follow() {
  for (const own = ++follower; own === follower; await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS))) {
    const page = await fetchHtml(conversation().dataset.from).catch((error) => error);
    if (own !== follower) return;
    if (page instanceof Error) {
      report(page.status < 500 ? page.message : "The connection was lost. Your message is kept, and this page will catch up.");
      if (page.status < 500) return;
      continue;
    }
    report("");
    const fresh = page.getElementById("conversation");
    if (!fresh.isEqualNode(conversation())) {
      conversation().replaceWith(fresh);
      fresh.lastElementChild.scrollIntoView({ block: "start" });
    }
    if (!fresh.querySelector(".arriving")) return;
  }
}

/** `form` is the composer, or the one that asks again. */
async function send(form) {
  const question = form.elements.message.value;
  const response = await fetch("/chat/stream", { method: "POST", body: new URLSearchParams(new FormData(form)) });
  if (!response.ok) return report(`${refusalIn(await pageOf(response), response)} Your message is still here.`);
  follower++; // from here the stream draws the answer
  if (form === composer) {
    if (form.elements.message.value === question) form.elements.message.value = "";
    form.elements.new.checked = false;
  }
  const failure = await showAnswer(response, question);
  follow().then(() => failure && !conversation().querySelector(".retry") && report(failure));
}

function report(text) {
  Object.assign(trouble, { textContent: text, hidden: !text });
}

document.body.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("#composer, .retry")) return;
  event.preventDefault();
  if (sendButton.disabled || !form.elements.message.value.trim()) return;
  sendButton.disabled = true;
  report("");
  await send(form).catch(() => report("The server cannot be reached. Your message is still here."));
  sendButton.disabled = false;
});

composer.elements.message.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

// Only the page of the latest messages has the focus.
if (composer.elements.message.autofocus) {
  toEnd();
  if (conversation().querySelector(".arriving")) follow();
}
