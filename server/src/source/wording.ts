export const countOf = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** `a`, `a and b`, `a, b and c`, or `a, b, c and 4 more`. */
export function listed(names: readonly string[], most = 3): string {
  const distinct = [...new Set(names)];
  const parts = distinct.length > most + 1 ? [...distinct.slice(0, most), `${distinct.length - most} more`] : distinct;
  return parts.length < 2 ? parts.join("") : new Intl.ListFormat("en-GB").format(parts);
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
