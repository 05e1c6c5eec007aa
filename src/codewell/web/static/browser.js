// The file view: chosen lines, the tree and the file finder. It builds on page.js.
"use strict";

const lines = all(".source .line");
const byId = (id) => document.getElementById(id);
const isNarrow = matchMedia("(max-width: 60rem)");

function chosenRange() {
  const [, first, last = first] = location.hash.match(/^#L(\d+)(?:-L?(\d+))?$/) ?? [];
  return first ? [Number(first), Number(last)].sort((a, b) => a - b) : null;
}

function showChosen() {
  const [first, last] = chosenRange() ?? [1, 0];
  all(".line.chosen").forEach((line) => line.classList.remove("chosen"));
  lines.slice(first - 1, last).forEach((line) => line.classList.add("chosen"));
  all("[data-keeps-lines]").forEach((link) => (link.hash = last ? location.hash : ""));
  const line = last ? lines[first - 1] : null;
  line?.setAttribute("tabindex", "-1"); // so that Tab goes on to the names on it
  line?.focus({ preventScroll: true });
  return line;
}

function choose(first, last = first) {
  history.replaceState(null, "", first === last ? `#L${first}` : `#L${first}-L${last}`);
  return showChosen();
}

function jumpToChosen() {
  if (isNarrow.matches) foldSides();
  showChosen()?.scrollIntoView();
}

on("click", ".source .line > a", (link, event) => {
  event.preventDefault();
  const line = Number(link.dataset.line);
  const from = (event.shiftKey && chosenRange()?.[0]) || line;
  choose(Math.min(from, line), Math.max(from, line));
});

document.body.addEventListener("keydown", (event) => {
  const step = { j: 1, k: -1 }[event.key];
  if (!step || !lines.length || isTyping(event) || !isPlain(event) || event.target.closest("#found")) return;
  event.preventDefault();
  const line = Math.min(Math.max((chosenRange()?.[0] ?? 0) + step, 1), lines.length);
  choose(line).scrollIntoView({ block: "nearest" });
});

// If a branch cannot be fetched, the link to its folder stays, and that page says why.
on("toggle", "[data-branch]", async (folder, event) => {
  if (event.target !== folder || !folder.open) return;
  const page = await fetchHtml(folder.dataset.branch).catch(() => null);
  if (!page) return;
  folder.lastElementChild.replaceWith(page.querySelector("ul"));
  delete folder.dataset.branch;
});

let finding = Promise.resolve();
on("input", "[data-find]", (field) => {
  const typed = field.value.trim();
  finding = finding.then(async () => {
    if (typed !== field.value.trim()) return; // more has been typed since
    const found = typed
      ? await fetchHtml(`${field.dataset.find}&q=${encodeURIComponent(typed)}`).then(
          (page) => page.querySelector("ul"),
          (error) => `The files could not be listed. ${error.message}`,
        )
      : "";
    byId("found").replaceChildren(found);
    byId("found").hidden = !typed;
    byId("tree").hidden = Boolean(typed);
  });
});
on("keydown", "[data-find]", (_, { key }) => {
  if (key === "Enter") finding.then(() => document.querySelector("#found a")?.click());
});

function foldSides() {
  all(".side").forEach((side) => (side.open = !isNarrow.matches));
}

isNarrow.addEventListener("change", foldSides);
addEventListener("hashchange", jumpToChosen);
jumpToChosen();
const current = document.querySelector("#tree [aria-current]");
if (current) current.closest(".side").scrollTop = current.offsetTop - innerHeight / 2;
