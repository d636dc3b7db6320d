// Formatting numbers.

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/** @param {number} exponent */
export function superscript(exponent) {
  return String(exponent).replace(/\d/g, (digit) => SUPERSCRIPTS[Number(digit)]);
}

/**
 * A count of any size, in full unless it is too long for that.
 * @param {string | number | bigint} count
 */
export function formatCount(count) {
  const digits = String(count);
  if (digits.length <= 19) return digits.replace(/\B(?=(\d{3})+$)/g, ",");
  return `${digits[0]}.${digits.slice(1, 4)}×10${superscript(digits.length - 1)}`;
}

/**
 * Any number in a few characters.
 * @param {number | null} value
 */
export function formatBrief(value) {
  if (value === null || !Number.isFinite(value)) return "–";
  if (Math.abs(value) < 1000) return String(Number(value.toPrecision(3)));
  if (Math.abs(value) < 1e7) return formatCount(Math.round(value));
  const [mantissa, exponent] = value.toExponential(1).split("e+");
  return `${mantissa}×10${superscript(Number(exponent))}`;
}
