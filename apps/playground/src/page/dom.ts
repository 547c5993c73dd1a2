/** An element of index.html. */
export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

/** Puts text in an element, which is hidden while it has none. */
export function show(id: string, text: string): void {
  Object.assign(byId(id), { textContent: text, hidden: text === "" });
}
