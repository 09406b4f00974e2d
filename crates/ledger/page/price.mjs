// The price of a million tokens, as people type it.
import { byId, show } from './dom.mjs';
import { remembered } from './preferences.mjs';

const MAX_PRICE = 1000;
const priceInput = /** @type {HTMLInputElement} */ (byId('price'));

/** @type {(text: string) => {price?: number, refusal?: string}} */
function readPrice(text) {
  const digits = text.trim().replace(/^\$ */, '');
  if (/^[1-9]\d{0,2},\d{3}$/.test(digits)) return { refusal: 'Leave out the comma, or use a point for decimals.' };
  if (!/^(\d+[.,]?\d*|[.,]\d+)$/.test(digits)) return { refusal: 'Enter a price such as 3 or 2.50.' };
  const price = Number(digits.replace(',', '.'));
  return price <= MAX_PRICE ? { price } : { refusal: `The price can be $${MAX_PRICE} at most.` };
}

export const currentPrice = () => readPrice(priceInput.value).price;

/** @param {() => void} changed */
export function watchPrice(changed) {
  const stored = remembered('price') ?? '';
  if (!readPrice(stored).refusal) priceInput.value = stored;
  // The start of a price that ends up refused is a valid price too. What counts then is the last one that was finished.
  let [finished, typed, wasDeleting] = [priceInput.value, priceInput.value, false];
  function finish() {
    if (!readPrice(typed).refusal) finished = typed;
  }
  priceInput.addEventListener('change', finish);
  priceInput.addEventListener('input', () => {
    const text = priceInput.value;
    if (!wasDeleting && !text.startsWith(typed)) finish();
    [typed, wasDeleting] = [text, typed.startsWith(text)];
    const { refusal = '' } = readPrice(text);
    remembered('price', refusal ? finished : text);
    priceInput.setCustomValidity(refusal);
    priceInput.ariaInvalid = String(Boolean(refusal));
    show('price-refusal', refusal, true);
    changed();
  });
}
