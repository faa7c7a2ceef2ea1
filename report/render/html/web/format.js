// Numbers as the text report writes them.

/** @param {number} value */
function grouped(value) {
  return value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ',');
}

/**
 * @param {number} value
 * @param {string} unit "ns" for time, or "" for a plain count
 */
export function amount(value, unit) {
  const ms = value / 1e6;
  if (unit !== 'ns') return unit ? `${value.toFixed(2)} ${unit}` : grouped(value);
  return ms >= 1000 ? `${(ms / 1000).toFixed(3)} s` : `${ms.toFixed(ms >= 1 || !ms ? 1 : 3)} ms`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(2)}%`;
}

/**
 * @param {number} before
 * @param {number} after
 * @param {string} unit
 */
export function changeText(before, after, unit) {
  if (after === before) return 'none';
  const sign = after > before ? '+' : '−';
  const size = Math.abs(after - before);
  const ratio = !before ? 'new' : !after ? 'gone' : `${sign}${((100 * size) / before).toFixed(1)}%`;
  return `${sign}${amount(size, unit)} (${ratio})`;
}

/** @param {number} ns a time since the run began */
export function instant(ns) {
  return ns && ns < 1e8 ? `${+(ns / 1e6).toFixed(3)} ms` : `${+(ns / 1e9).toFixed(6)} s`;
}
