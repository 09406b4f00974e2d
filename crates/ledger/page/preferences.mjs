// The theme and range, which the browser remembers if it allows storage.
import { byId } from './dom.mjs';

export const rangeInput = /** @type {HTMLSelectElement} */ (byId('range'));

/** @type {(name: string, value?: string) => string | null} */
export function remembered(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(`shadowshield.${name}`, value);
    return localStorage.getItem(`shadowshield.${name}`);
  } catch {
    return null;
  }
}

/** @param {() => void} changed */
export function watchPreferences(changed) {
  rangeInput.value = remembered('range') ?? rangeInput.value;
  rangeInput.addEventListener('input', () => {
    remembered('range', rangeInput.value);
    changed();
  });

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
