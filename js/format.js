// Numbers and conditions in words.

const WHOLE = new Intl.NumberFormat("en-US");

export function count(/** @type {number} */ value) {
  return WHOLE.format(value);
}

export function counted(/** @type {number} */ value, /** @type {string} */ noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function decimal(/** @type {number | null} */ value, digits = 3) {
  if (value == null) return "n/a";
  return value
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");
}

/** A share as a percentage, with enough digits that a small one does not read as zero. */
export function percent(/** @type {number | null} */ share) {
  if (share == null || Number.isNaN(share)) return "n/a";
  if (share > 0 && share < 0.0001) return "<0.01%";
  return `${Number((share * 100).toFixed(share < 0.01 ? 2 : 1))}%`;
}

/** So many rows, and their share of a table. */
export function rowsOf(/** @type {number} */ rows, /** @type {number} */ total) {
  return `${percent(rows / total)} (${counted(rows, "row")})`;
}

/**
 * Fixed texts speak of rows. This gives a function that makes them speak of another noun, leaving names as they are.
 * @param {string} noun In the plural.
 * @param {string[]} names
 * @returns {Words}
 */
export function rewording(noun, names) {
  if (noun === "rows") return (text) => text;
  const one = noun.replace(/ies$/, "y").replace(/s$/, "");
  const words = new Map(
    Object.entries({ row: one, rows: noun, Row: capitalized(one), Rows: capitalized(noun) }),
  );
  const kept = names
    .filter((name) => /row/i.test(name))
    .map((name) => name.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const pattern = new RegExp([...kept, "\\b[Rr]ows?\\b"].join("|"), "g");
  return (text) => text.replace(pattern, (word) => words.get(word) ?? word);
}

export function capitalized(/** @type {string} */ text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** JSON with sorted keys, so that equal requests and conditions have equal text. */
export function canonical(/** @type {unknown} */ value) {
  return JSON.stringify(value, (_, part) =>
    part?.constructor === Object
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}

/**
 * What one entry of a `where` selects.
 * @param {Entry} entry
 * @param {Column | undefined} column
 * @returns {string}
 */
export function condition(entry, column) {
  const level = column?.levels.find((each) => canonical(each.where) === canonical(entry));
  if (level) return level.label;
  if (entry === null) return "(missing)";
  if (Array.isArray(entry)) return entry.map((each) => condition(each, column)).join(" or ") || "nothing";
  const text = (/** @type {unknown} */ value) => (column?.zone ? wallClock(String(value)) : String(value));
  if (typeof entry !== "object") return text(entry);
  const [min, max] = [entry.min, entry.max].map((end) => (end == null ? null : text(end)));
  if (min == null) return max == null ? "any value" : `≤ ${max}`;
  return max == null ? `≥ ${min}` : min === max ? min : `${min} to ${max}`;
}

/** An instant as its own zone's clocks show it, without the offset that follows. */
export function wallClock(/** @type {string} */ instant) {
  return instant.replace(/(?<=:\d\d)(\.9+)?[-+]\d\d:\d\d$/, "");
}

/** A time on the clocks of a zone, with the offset that they have then. */
export function zoned(/** @type {string} */ time, /** @type {string} */ timeZone) {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  const offsetAt = (/** @type {string} */ offset) =>
    /[-+]\d\d:\d\d/.exec(format.format(new Date(time.replace(" ", "T") + offset)))?.[0] ?? "+00:00";
  // The first guess is off by up to a day, in which the clocks may have changed.
  return time + offsetAt(offsetAt("Z"));
}
