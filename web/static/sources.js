// A set's page: uploading what is dropped or chosen, and following the reading of it.

import { confirmed, element, onDrop, toast, worded } from "./controls.js";
import { patchChildren } from "./patch.js";
import { follow, request, upload } from "./requests.js";

const [set, box, refused] = ["set", "uploading", "not-added"].map((id) => document.getElementById(id));
const { url, mostMb } = set.dataset;
const CLUTTER = /(^|\/)(\.|~\$|(thumbs\.db|desktop\.ini|__macosx)($|\/))/i;
const NAME_TAKEN = 409;
let queue = Promise.resolve();
let [waiting, refreshes, following] = [0, 0, false];

/** Send files in turn. Resolves to the reasons for those that were refused, and the files whose names are taken. */
async function sendAll(files, replace) {
  const bar = Object.assign(box.querySelector("progress"), { max: files.reduce((sum, [, file]) => sum + file.size, 1) });
  const [refusals, taken] = [[], []];
  let sent = 0;
  for (const [n, [name, file]] of files.entries()) {
    box.querySelector("span").textContent = `Adding ${n + 1} of ${files.length}: ${name}`;
    try {
      if (file.size > mostMb * 1e6) throw new Error(`${name} was not added, because it is over ${Number(mostMb)} MB.`);
      await upload(`${url}/files?${new URLSearchParams({ name, replace })}`, file, (bytes) => (bar.value = sent + bytes));
    } catch (error) {
      if (error.status === NAME_TAKEN) taken.push([name, file]);
      else refusals.push(error.message);
    }
    sent += file.size;
  }
  return [refusals, taken];
}

async function addAll(files) {
  const [refusals, taken] = await sendAll(files, false);
  if (taken.length) {
    const names = taken.slice(0, 3).map(([name]) => name).join(", ") + (taken[3] ? ` and ${taken.length - 3} more` : "");
    if (await confirmed(`This set has another version of ${names}. Replace it?`, "Replace")) refusals.push(...(await sendAll(taken, true))[0]);
    else refusals.push(`Kept the earlier version of ${names}.`);
  }
  refused.querySelector("ul").append(...refusals.map((reason) => element("li", "", ...worded(reason))));
  refused.hidden = !refused.querySelector("li");
}

function add(dropped) {
  const files = dropped.filter(([name]) => !CLUTTER.test(name));
  if (!files.length) return toast("There is nothing to add: hidden files are left out.");
  if (!waiting++) Object.assign(refused, { hidden: true }).querySelector("ul").replaceChildren();
  box.hidden = false;
  queue = queue.then(() => addAll(files)).then(() => {
    if (--waiting) return;
    box.hidden = true;
    history.replaceState(null, "", url); // The files are listed in place of a search's results.
    refresh().catch((error) => toast(error.message));
  });
}

/** Show the set as it is now. Loading the page again would lose a search being typed, or files being chosen. */
async function refresh() {
  const turn = ++refreshes;
  const html = await (await request(location.href)).text();
  if (turn !== refreshes) return;
  patchChildren(set, new DOMParser().parseFromString(html, "text/html").getElementById("set"));
  followReading();
}

function followReading() {
  const reading = set.querySelector("[data-follows]");
  if (!reading || following) return;
  following = true;
  follow(reading.dataset.follows, {
    onFragment: (html) => (reading.innerHTML = html),
    onLost: toast,
    onEnd() {
      following = false;
      refresh().catch((error) => toast(error.message));
    },
  });
}

onDrop(add);
for (const input of document.querySelectorAll("[data-upload]")) {
  input.addEventListener("change", () => {
    if (input.files.length) add([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
    input.value = ""; // So that the same file can be chosen again.
  });
}
addEventListener("beforeunload", (event) => waiting && event.preventDefault());
followReading();
