// Bringing a part of a page up to date in place. An element with `data-kept` is left alone.

/** Make `old` like `fresh` by changing as little as possible, so that focus, scrolling and animations go on. */
function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return old.nodeValue === fresh.nodeValue || (old.nodeValue = fresh.nodeValue);
  if ("kept" in old.dataset || old.isEqualNode(fresh)) return;
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  patchChildren(old, fresh);
}

export function patchChildren(old, fresh) {
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((child, n) => (olds[n] ? patch(olds[n], child) : old.append(child)));
  olds.slice(freshes.length).forEach((child) => child.remove());
}
