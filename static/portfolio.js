// The keyboard, for search results and the contest inbox. Both work without it.
"use strict";

function focusAmong(items, current, step) {
  const index = items.indexOf(current);
  items[index < 0 ? 0 : Math.min(Math.max(index + step, 0), items.length - 1)]?.focus();
}

function searchKeys(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const items = [...document.querySelectorAll("#finder, .hits a")];
  if (!step || !items.includes(event.target)) return;
  event.preventDefault();
  focusAmong(items, event.target, step);
}

function inboxKeys(event) {
  // A held key must not settle one contest after another.
  if (event.target.closest("input, select, textarea") || (event.repeat && !"jk".includes(event.key))) return;
  const contest = event.target.closest(".contest");
  const step = { j: 1, k: -1 }[event.key];
  if (step) return focusAmong([...document.querySelectorAll(".contest")], contest, step);
  if (!/^[1-9ou]$/.test(event.key)) return;
  const scope = event.key === "u" && !contest?.matches(".settled") ? document.querySelector(".settled.latest") : contest;
  scope?.querySelector(`[data-key="${event.key}"]`)?.click();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  searchKeys(event);
  inboxKeys(event);
});

// A settled contest stays in its place, to be undone, and the focus goes on to the next open one.
document.addEventListener("htmx:load", ({ detail: { elt: contest } }) => {
  if (!contest.matches(".contest")) return;
  if (!contest.matches(".settled")) return contest.focus();
  document.querySelector(".settled.latest")?.classList.remove("latest");
  contest.classList.add("latest");
  (document.querySelector(`#${contest.id} ~ .contest:not(.settled)`) ?? contest).focus();
  // Later contests have moved up onto this page, and the next one would pass them by.
  document.querySelector(".pagination [rel=next]")?.setAttribute("href", location.href);
});
