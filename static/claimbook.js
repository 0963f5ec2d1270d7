// Conveniences on top of pages that work without them.
"use strict";

const on = (name, handler, capture = false) => document.addEventListener(name, handler, capture);
const openMenus = () => document.querySelectorAll("details.menu[open]");

// Keyboard: "/" goes to search, and Escape closes a menu.
on("keydown", (event) => {
  const typing = event.target.closest("input, textarea, select, [contenteditable]");
  const search = document.getElementById("search");
  if (event.key === "/" && search && !typing && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (!search.checkVisibility()) document.getElementById("sidebar").showPopover();
    search.focus();
    search.select();
  } else if (event.key === "Escape") {
    for (const menu of openMenus()) {
      menu.open = false;
      menu.querySelector("summary").focus();
    }
  }
});

// An open menu is pinned to the window, so that neither a scrolling table nor the window's edge cuts it off.
function placeMenu(menu) {
  const items = menu.querySelector(".menu-items");
  const anchor = menu.querySelector("summary").getBoundingClientRect();
  Object.assign(items.style, { position: "fixed", inset: "0 auto auto 0" });
  const { width, height } = items.getBoundingClientRect();
  const below = anchor.bottom + 4;
  items.style.top = `${below + height < innerHeight ? below : Math.max(8, anchor.top - 4 - height)}px`;
  items.style.left = `${Math.max(8, anchor.right - width)}px`;
}
on("toggle", (event) => event.target.matches("details.menu[open]") && placeMenu(event.target), true);
on("scroll", () => openMenus().forEach(placeMenu), true);

on("click", (event) => {
  for (const menu of openMenus()) if (!menu.contains(event.target)) menu.open = false;
  const button = event.target.closest("button");
  if (!button) return;
  if ("print" in button.dataset) print();
  if ("dismiss" in button.dataset) button.closest(".banner").hidden = true;
  if ("copy" in button.dataset) {
    const text = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(text.textContent).then(() => (button.textContent = "Copied"));
  }
});

on("change", (event) => event.target.closest("form[data-submit-on-change]")?.requestSubmit());
// After Back, a filter must show what the list was made with, not what was chosen on the way out.
window.addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("form[data-submit-on-change]")) {
    form.autocomplete = "off";
    form.reset();
  }
});

// A double click must not post twice. The form frees itself, since a download leaves the page in place.
on("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (form.hasAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  setTimeout(() => form.removeAttribute("aria-busy"), 2000);
});

function showFailure(message, signIn = false) {
  const toast = document.getElementById("failure");
  toast.hidden = false;
  toast.querySelector("span").textContent = message;
  toast.querySelector("a").hidden = !signIn;
}
on("htmx:responseError", ({ detail: { xhr } }) => {
  if (xhr.status === 401) showFailure("Your session has ended.", true);
  else if (xhr.getResponseHeader("Claimbook-Refusal")) showFailure(xhr.responseText);
  else showFailure(`That did not work (error ${xhr.status}). Reload the page and try again.`);
});
for (const name of ["htmx:sendError", "htmx:timeout"]) {
  on(name, () => showFailure("Claimbook cannot be reached. Check your connection and try again."));
}
on("htmx:afterRequest", ({ detail }) => {
  if (detail.successful && detail.requestConfig.triggeringEvent) document.getElementById("failure").hidden = true;
});

// When the button that was pressed is swapped away, the keyboard goes on from the page's content, not from its sidebar.
on("htmx:afterSettle", ({ detail }) => {
  if (detail.requestConfig?.verb !== "post" || document.activeElement !== document.body) return;
  document.getElementById("main").focus({ preventScroll: true });
});

// Even with its cache off, htmx notes the current address in storage, and an address may hold a search for a name.
for (const name of ["htmx:load", "htmx:pushedIntoHistory", "htmx:replacedInHistory"]) {
  on(name, () => sessionStorage.removeItem("htmx-current-path-for-history"));
}

// A first guess at the installation's time zone is the browser's own.
const zoneField = document.querySelector("select[data-guess-zone]");
const ownZone = zoneField && Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zoneField?.value === "UTC" && zoneField.querySelector(`option[value="${ownZone}"]`)) zoneField.value = ownZone;

// What scrolls sideways must be reachable by keyboard.
function focusScrollers() {
  for (const box of document.querySelectorAll(".table-scroll, pre")) {
    if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
  }
}
on("htmx:load", focusScrollers);
window.addEventListener("resize", focusScrollers);
