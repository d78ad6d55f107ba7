// The only way that content enters the document: strings become text nodes, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * Returns an element of page.html.
 * @param {string} selector
 */
export const findElement = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * Makes a table cell. A narrow window shows its label in place of the table's header.
 * @param {string} className
 * @param {string} label
 * @param {...(Node | string)} children
 */
export function createCell(className, label, ...children) {
  const cell = createElement("td", className, ...children);
  if (label) cell.dataset.label = label;
  return cell;
}

/**
 * Fills a section's legend.
 * @param {string} section
 * @param {[colour: string, label: string][]} entries the colours are the names of CSS variables
 */
export function showLegend(section, entries) {
  for (const [colour, label] of entries) {
    const item = createElement("li", "", label);
    item.dataset.colour = colour;
    item.style.setProperty("--swatch", `var(--${colour})`);
    findElement(`${section} .legend`).append(item);
  }
}
