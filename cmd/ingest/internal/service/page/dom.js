// Whatever comes from the service enters the page as text, never as markup.

/**
 * @template {Element} [T=HTMLElement]
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {T}
 */
export function part(parent, selector) {
  return /** @type {T} */ (parent.querySelector(selector));
}

/**
 * Returns a copy of what a template of index.html holds.
 * @param {string} id
 */
export function fromTemplate(id) {
  /** @type {HTMLTemplateElement} */
  const template = part(document, `template#${id}`);
  return document.importNode(part(template.content, "*"), true);
}

/**
 * Touches only the texts that changed, so that a selection survives and a screen reader does not repeat itself.
 * @param {ParentNode} parent
 * @param {Record<string, string>} texts by selector
 */
export function setTexts(parent, texts) {
  for (const [selector, text] of Object.entries(texts)) {
    const element = part(parent, selector);
    if (element.textContent !== text) element.textContent = text;
  }
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | number>} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * Gives a list one copy of a template for each item, and has each filled in.
 * @template T
 * @param {Element} list
 * @param {string} template
 * @param {T[]} items
 * @param {(row: HTMLElement, item: T, index: number) => void} fill
 */
export function setRows(list, template, items, fill) {
  while (list.children.length > items.length) list.lastElementChild?.remove();
  items.forEach((item, i) => fill(/** @type {HTMLElement} */ (list.children[i] ?? list.appendChild(fromTemplate(template))), item, i));
}
