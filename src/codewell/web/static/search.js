// The search page: a filter changes the results in place, so that it keeps the focus. It builds on page.js.
"use strict";

const PAUSE_MS = 250; // arrow keys pass through values that nobody means to search
let shownQuery = location.search;
let refining = new AbortController();

async function refine(form, signal) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  if (signal.aborted) return;
  const address = addressOf(form);
  showLoading(true);
  const page = await fetchHtml(address, { signal }).catch((error) => error.page);
  if (signal.aborted) return;
  const answer = page?.getElementById("answer");
  if (!answer) return location.assign(address); // that page says why
  document.getElementById("answer").replaceWith(answer);
  document.title = page.title;
  history.pushState(null, "", address);
  shownQuery = location.search;
  all("[data-retry]").forEach(countDown);
  showLoading(false);
}

on("change", "[data-refines]", ({ form }) => {
  refining.abort();
  refining = new AbortController();
  if (form.elements.q.value) refine(form, refining.signal);
  else showLoading(false);
});
on("submit", "form", () => refining.abort());
addEventListener("popstate", () => location.search === shownQuery || location.reload());
