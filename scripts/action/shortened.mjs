const bytesOf = (text) => Buffer.byteLength(text);
const noteOf = (count) => `\nLines left out for their length: ${count}. The job's log has the whole plan.\n`;

/** Makes a plan in Markdown fit in `limit` bytes. Its table is cut from the end, where the lines matter least. */
export function shortened(plan, limit) {
  if (bytesOf(plan) <= limit) return plan;
  const lines = plan.split(/(?<=\n)/).map((text) => ({ text, isRow: text.startsWith("|"), isKept: false }));
  let room = limit - bytesOf(noteOf(lines.length));
  for (const line of lines.toSorted((one, other) => one.isRow - other.isRow)) {
    room -= bytesOf(line.text);
    line.isKept = room >= 0;
  }
  const kept = lines.filter(({ isKept }) => isKept);
  return kept.map(({ text }) => text).join("") + noteOf(lines.length - kept.length);
}
