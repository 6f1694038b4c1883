// Messages, questions and drops that several pages share.

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** A message as nodes, with what it has between backticks set as code. */
export function worded(message) {
  return message.split("`").map((piece, n) => (n % 2 ? element("code", "", piece) : piece));
}

let fading;
export function toast(message, seconds = 8) {
  const box = document.getElementById("toast");
  box.replaceChildren(...worded(message));
  box.hidden = false;
  clearTimeout(fading);
  fading = setTimeout(() => (box.hidden = true), seconds * 1000);
}

/** Do a form's work once at a time, and show its error beside it. Resolves to whether it went well. */
export async function attempt(form, work) {
  const problem = form.querySelector(".problem");
  if (form.ariaBusy) return false;
  form.ariaBusy = "true";
  if (problem) problem.hidden = true;
  try {
    await work();
    return true;
  } catch (error) {
    if (!problem) toast(error.message);
    else Object.assign(problem, { hidden: false }).replaceChildren(...worded(error.message));
    return false;
  } finally {
    form.ariaBusy = null;
  }
}

/** Open a dialog, and resolve to whether it was closed with yes. */
export function answered(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

export function confirmed(question, action) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector(".danger").textContent = action;
  return answered(dialog);
}

/** Call `take` with a list of [name, file] for whatever is dropped on the page, folders included. */
export function onDrop(take) {
  const dragging = (on) => document.body.classList.toggle("dragging", on);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    dragging(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || dragging(false));
  addEventListener("drop", async (event) => {
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    if (!items.length) return;
    event.preventDefault();
    dragging(false);
    const dropped = items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    await Promise.all(dropped.map(filesIn)).then((found) => take(found.flat()), (error) => toast(error.message));
  });
}

async function filesIn(entry) {
  if (entry instanceof File) return [[entry.name, entry]];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const reader = entry.createReader();
  const found = [];
  // A folder's entries come a hundred at a time.
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
  return found;
}
