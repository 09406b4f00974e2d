// The theme, price and range, which the browser remembers if it allows storage.
import { byId } from './dom.mjs';

export const priceInput = /** @type {HTMLInputElement} */ (byId('price'));
export const rangeInput = /** @type {HTMLSelectElement} */ (byId('range'));

/** @type {(name: string, value?: string) => string | null} */
function remembered(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(`shadowshield.${name}`, value);
    return localStorage.getItem(`shadowshield.${name}`);
  } catch {
    return null;
  }
}

/** @param {() => void} changed */
export function watchPreferences(changed) {
  for (const input of [priceInput, rangeInput]) {
    input.value = remembered(input.id) ?? input.value;
    input.addEventListener('input', () => {
      if (input.validity.valid) remembered(input.id, input.value);
      changed();
    });
  }

  const system = matchMedia('(prefers-color-scheme: dark)');
  const systemTheme = () => (system.matches ? 'dark' : 'light');
  let chosen = remembered('theme');
  const theme = () => chosen || systemTheme();
  function applyTheme() {
    document.documentElement.dataset.theme = theme();
    byId('theme').textContent = theme() === 'dark' ? 'Light theme' : 'Dark theme';
    changed();
  }
  byId('theme').addEventListener('click', () => {
    const other = theme() === 'dark' ? 'light' : 'dark';
    // Going back to the system's theme means following the system again.
    chosen = other === systemTheme() ? '' : other;
    remembered('theme', chosen);
    applyTheme();
  });
  system.addEventListener('change', applyTheme);
  applyTheme();
}
