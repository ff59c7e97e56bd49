const DECIMAL = { n: -9, u: -6, m: -3, "": 0, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const BINARY = { Ki: 10, Mi: 20, Gi: 30, Ti: 40, Pi: 50, Ei: 60 };

const FACTORS = new Map([
  ...Object.entries(DECIMAL).map(([suffix, power]) => [suffix, 10 ** power] as const),
  ...Object.entries(BINARY).map(([suffix, power]) => [suffix, 2 ** power] as const),
]);

/** The bytes in a quantity such as `5Gi`, or nothing if the API server would refuse it. */
export function parseQuantity(text: string): number | undefined {
  const [, number, suffix = ""] = /^([-+]?(?:\d+(?:\.\d*)?|\.\d+))(.*)$/s.exec(text.trim()) ?? [];
  const factor = /^[eE][-+]?\d+$/.test(suffix) ? 10 ** Number(suffix.slice(1)) : FACTORS.get(suffix);
  if (number === undefined || factor === undefined) return undefined;
  // Rounding hides binary fractions, so that 1.1G equals 1100M.
  const bytes = Number(number) * factor;
  return Number.isSafeInteger(bytes) ? bytes : Number(bytes.toPrecision(15));
}

/** The quantity that a refused one, such as `6GB`, plainly means. It never means less. */
export function intendedQuantity(text: string): string | undefined {
  const [, number, unit] = /^(\d+(?:\.\d+)?)\s*([kmgtp])i?b?$/i.exec(text.trim()) ?? [];
  return number && unit ? `${number}${unit.toUpperCase()}i` : undefined;
}

/** In the largest binary unit that it fills, with at most two decimals. */
export function formatBytes(bytes: number): string {
  const [suffix, power] = Object.entries(BINARY).findLast(([, one]) => bytes >= 2 ** one) ?? ["", 0];
  return `${Number((bytes / 2 ** power).toFixed(2))}${suffix}`;
}
