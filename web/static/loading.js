// Until a page's modules have run, its controls would drop what they are given. So it is hidden for that moment.

document.documentElement.classList.add("loading");
addEventListener("DOMContentLoaded", () => {
  document.documentElement.classList.remove("loading");
  document.querySelector("[data-first]")?.focus(); // What is hidden takes no autofocus.
});
