// What every page does: forms that post JSON, deleting, dialogs, menus and local times.

import { attempt, confirmed, toast } from "./controls.js";
import { addItem, changed, dropSentDraft, keepDraft, noteSent, valuesOf } from "./fields.js";
import { send } from "./requests.js";

// The token is in a cookie by now, and shouldn't stay in the address.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
addEventListener("pageshow", (event) => event.persisted && location.reload());

function goTo(url) {
  if (url && url !== location.pathname) location.assign(url);
  else location.reload();
}

if (document.querySelector("[data-sent]")) dropSentDraft();
document.querySelectorAll("form[data-draft]").forEach(keepDraft);

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.post) return;
  event.preventDefault();
  attempt(form, async () => {
    const { url } = await send("POST", form.dataset.post, valuesOf(form));
    if (url) noteSent(form, url);
    goTo(url);
  });
});

// A refusal is of what was sent, and no longer holds once that is changed.
document.addEventListener("input", ({ target }) => target.closest("form")?.querySelector(".problem")?.setAttribute("hidden", ""), true);

const CLICKS = {
  async delete(button) {
    // The page may be brought up to date while the question is open, and the button then stand for something else.
    const { confirm, delete: target } = button.dataset;
    if (!(await confirmed(confirm, "Delete"))) return;
    await send("DELETE", target).then(({ url }) => goTo(url), (error) => toast(error.message));
  },
  opens: (button) => document.getElementById(button.dataset.opens).showModal(),
  closes: (button) => button.closest("dialog").close(),
  add(button) {
    const item = addItem(button.form.querySelector(`[data-list="${button.dataset.add}"]`));
    item.querySelector("input:not([type=hidden]), textarea").focus();
    changed(button.form);
  },
  remove(button) {
    const { form } = button;
    button.closest("[data-item]").remove();
    form.querySelector("[data-add]").focus();
    changed(form);
  },
};

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(except);
}

document.addEventListener("click", (event) => {
  closeMenus(event.target);
  const button = event.target.closest("button");
  for (const key in button?.dataset) CLICKS[key]?.(button);
});
addEventListener("blur", () => closeMenus(null));
// A field that is wrong can't be shown while its menu is shut.
document.addEventListener("invalid", (event) => event.target.closest(".menu")?.setAttribute("open", ""), true);

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus(null);
  if (event.key === "Enter" && "enterSends" in event.target.dataset && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

for (const time of document.querySelectorAll("time")) {
  const date = new Date(time.dateTime);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  time.title = time.textContent;
  time.textContent = date.toLocaleString([], { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
}
