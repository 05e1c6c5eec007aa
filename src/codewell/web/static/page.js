// What every page has: the theme, keys, tidy addresses and live parts. Pages work without it.
"use strict";

const root = document.documentElement;
const all = (selector) => [...document.querySelectorAll(selector)];

/** Handles an event on whatever matches the selector, now or later. */
function on(type, selector, handle) {
  const listen = (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  };
  document.addEventListener(type, listen, { capture: type === "toggle" });
}

/** HTML from our own server, which has escaped everything in it. A refusal has its `status` and `page`. */
async function fetchHtml(address, options) {
  const response = await fetch(address, options).catch((cause) => {
    throw new Error("The server is not answering.", { cause });
  });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.ok) return page;
  const { status } = response;
  const reason = page.querySelector("main [role=alert]:not([hidden]) :is(p, span)")?.textContent;
  const message = status === 401 ? `You are signed out. ${reason ?? ""}`.trim() : (reason ?? `The server answered ${status}.`);
  throw Object.assign(new Error(message), { status, page });
}

const isTyping = (event) => event.target.matches("textarea, select, input:not([type=radio])");
const isPlain = (event) => !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);

// The theme follows the system until it is switched. This runs before the first paint.
if (localStorage.theme) root.dataset.theme = localStorage.theme;
on("click", "button[data-theme]", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  localStorage.theme = root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
});

// Keys
function moveAmongItems(step) {
  const items = all("[data-item]");
  const item = items[Math.max(items.indexOf(document.activeElement) + step, 0)];
  item?.focus({ preventScroll: true });
  (item?.closest(".result") ?? item)?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  if (!isPlain(event) || event.defaultPrevented) return;
  const { key, target } = event;
  const isOnItem = target.matches("[data-item]");
  if (key === "Escape") {
    all("[data-menu]").forEach((menu) => (menu.open = false));
    if (isTyping(event)) target.blur();
    return;
  }
  if (target.matches("[role=search] textarea") && key === "Enter" && !event.shiftKey) target.form.requestSubmit();
  else if (target.matches("[data-find]") && key === "ArrowDown") moveAmongItems(1);
  else if (isTyping(event)) return;
  else if (key === "j" || (isOnItem && key === "ArrowDown")) moveAmongItems(1);
  else if (key === "k" || (isOnItem && key === "ArrowUp")) moveAmongItems(-1);
  else {
    const control = all("[data-key]").find((one) => one.dataset.key === key);
    if (!control) return;
    if (control.select) {
      control.closest("details")?.setAttribute("open", "");
      control.focus();
      control.select();
    } else control.click();
  }
  event.preventDefault();
});

// Forms
function addressOf(form) {
  const given = [...new FormData(form)].filter(([name, value]) => value && `${name}=${value}` !== "mode=auto");
  return `${form.getAttribute("action")}?${new URLSearchParams(given)}`;
}

on("submit", "form", (form, event) => {
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return event.preventDefault();
  if (form.elements.next && !form.elements.next.value.includes("#")) form.elements.next.value += location.hash;
  if (form.method !== "get") return;
  event.preventDefault();
  location.assign(addressOf(form));
});

// Clicks
on("click", "[data-back]", () => history.back());
on("click", ".result .line > code", (code) => getSelection().isCollapsed && code.previousElementSibling.click());
on("click", "[data-copy]", async (button) => {
  // Browsers give the clipboard only to HTTPS and localhost.
  if (navigator.clipboard) await navigator.clipboard.writeText(button.dataset.copy);
  else getSelection().selectAllChildren(button.previousElementSibling);
  button.dataset.copied = navigator.clipboard ? "Copied" : "Selected";
  setTimeout(() => delete button.dataset.copied, 1500);
});
document.addEventListener("click", ({ target }) => {
  all("[data-menu]").forEach((menu) => menu.contains(target) || (menu.open = false));
});

// While the next page loads
const showLoading = (shown) => (document.querySelector(".loading").hidden = !shown);
window.navigation?.addEventListener("navigate", (event) => showLoading(!event.destination.sameDocument));
window.navigation?.addEventListener("navigateerror", () => showLoading(false));
addEventListener("pageshow", () => showLoading(false));

/** Says why the live parts are no longer current, or with no error takes that back. */
function showNotLive(error) {
  const notice = document.getElementById("not-live");
  const isRefused = [401, 403, 404].includes(error?.status);
  notice.hidden = !error;
  all("[data-live]").forEach((part) => (part.inert = isRefused));
  if (!error || notice.dataset.reason === error.message) return; // or a screen reader would repeat it
  notice.dataset.reason = error.message;
  const link = Object.assign(document.createElement("a"), { href: location.pathname + location.search });
  link.textContent = error.status === 401 ? "Sign in" : "Reload";
  notice.replaceChildren(`${error.message} This page is out of date${isRefused ? "" : "; still trying"}.`, link);
}

/** Keeps each `[data-live]` part as the server now renders it. Its value is the seconds between looks. */
async function keepLive() {
  for (let parts; (parts = all("[data-live]")).length; ) {
    const seconds = Math.min(...parts.map((part) => Number(part.dataset.live)));
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    if (document.hidden) continue;
    let page;
    try {
      page = await fetchHtml(parts[0].dataset.from);
    } catch (error) {
      showNotLive(error);
      if (error.status === 401) return;
      continue;
    }
    showNotLive(null);
    for (const part of parts) {
      const fresh = page.getElementById(part.id);
      if (!fresh || fresh.isEqualNode(part) || (part.contains(getSelection().anchorNode) && !getSelection().isCollapsed)) continue;
      const stops = (within) => [...within.querySelectorAll("a, button, summary")];
      const focused = stops(part).indexOf(document.activeElement);
      part.replaceWith(fresh);
      stops(fresh)[focused]?.focus({ preventScroll: true });
    }
  }
}

async function loadLater(part) {
  const waiting = part.lastElementChild;
  try {
    waiting.replaceWith((await fetchHtml(part.dataset.later)).querySelector("main > :last-child"));
  } catch (error) {
    waiting.querySelector("a").textContent = `This could not be loaded. ${error.message}`;
  }
}

function countDown(link) {
  let seconds = Number(link.dataset.retry);
  const timer = setInterval(() => {
    link.textContent = --seconds > 0 ? `Trying again in ${seconds} s` : "Try again";
    if (seconds > 0) return;
    clearInterval(timer);
    if (!document.activeElement.matches("textarea, input")) location.reload();
  }, 1000);
}

addEventListener("DOMContentLoaded", () => {
  all("[data-retry]").forEach(countDown);
  all("[data-later]").forEach(loadLater);
  keepLive();
});
