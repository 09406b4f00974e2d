// The only ways in which the page writes to itself. They take strings as text, never as markup.
import { whole } from './format.mjs';

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @type {(id: string, value: string | number, loss?: boolean) => void} */
export function show(id, value, loss = typeof value === 'number' && value < 0) {
  byId(id).textContent = typeof value === 'number' ? whole(value) : value;
  byId(id).classList.toggle('loss', loss);
}

/**
 * A text in which what stands between backticks is code.
 * @type {(text: string) => (Node | string)[]}
 */
export const withCode = (text) => text.split('`').map((piece, at) => (at % 2 ? element('code', '', piece) : piece));
