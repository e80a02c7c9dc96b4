// Putting a game's values into words. The rules know players as "Seat 0", and the page knows their names.

import { el } from "../dom.js";

let seats = [];

export const isRecord = (value) => value?.constructor === Object;

export function nameSeats(given) {
  seats = given;
}

/** Return the seat that a value names, or null. */
export function seatIn(value) {
  const seat = typeof value === "string" && /^Seat (\d+)$/.exec(value)?.[1];
  return seat && seats[seat] ? Number(seat) : null;
}

export const shortName = (seat) => (seats[seat].is_bot ? seats[seat].name.replace(/ \(bot \d+\)$/, "") : seats[seat].name);

export const withNames = (text) => String(text).replace(/\bSeat (\d+)\b/g, (all, seat) => (seats[seat]?.name ? shortName(seat) : all));

export const initial = (name) => [...name][0].toUpperCase();

export const avatar = (seat) =>
  el(`span.avatar.seat-${seat % 8}`, { "aria-hidden": "true" }, seats[seat].is_open ? "?" : initial(seats[seat].name));

export const formatName = (name) => name.replace(/^(is|has)_/, "").replaceAll("_", " ");

/** Return the word after an amount: "1 coin", "2 coins". */
export const unit = (amount, name) => (amount === 1 ? formatName(name).replace(/(?<![su])s$/, "") : formatName(name));

export const capitalize = (text) => text.replace(/^\p{Ll}(?=\p{L})/u, (letter) => letter.toUpperCase());

/** Return the items of a tuple's or a list's label, such as "(take, (red, blue))". Any other label is its own only item. */
export function itemsOf(label) {
  if (!/^[([].*[)\]]$/s.test(label)) return [label];
  const items = [""];
  let depth = 0;
  for (const part of label.slice(1, -1).split(/(, |[()[\]])/)) {
    depth += "([".includes(part || " ") ? 1 : ")]".includes(part || " ") ? -1 : 0;
    if (depth < 0) return [label];
    if (part === ", " && !depth) items.push("");
    else items[items.length - 1] += part;
  }
  return items;
}

/** Format an option's label for a button. A tuple loses its brackets, unless it is a place such as (2, 3). */
export function formatLabel(label) {
  const [first, ...rest] = /\p{L}/u.test(label) ? itemsOf(label).filter((item) => item !== "None" || label === item) : [label];
  const words = rest.length ? `${first}${/^\p{Ll}\S*$/u.test(first) && rest.length === 1 ? "" : ","} ${rest.flatMap(itemsOf).join(", ")}` : (first ?? label);
  return capitalize(withNames(words.replace(/(?<=\p{L})_(?=\p{L})/gu, " ")));
}

export const listOf = (words) => new Intl.ListFormat("en-GB").format(words);

export function formatValue(value) {
  if (value === null) return "?";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(4)));
  if (Array.isArray(value)) return value.map(formatValue).join(", ");
  if (typeof value !== "object") return withNames(value);
  return value.name ? withNames(value.name) : Object.entries(value).map(([key, item]) => `${formatName(key)} ${formatValue(item)}`).join(", ");
}

export const formatChance = (chance) => `${Math.round(100 * chance)}%`;

/** Format a move briefly: a point within ranges goes by its rounded numbers alone. */
export function formatMove(choice, label) {
  const numbers = isRecord(choice) ? Object.values(choice) : [];
  return numbers.length > 1 && numbers.every(Number.isFinite) && !numbers.every(Number.isInteger) ? numbers.map((number) => Number(number.toPrecision(3))).join(" · ") : label;
}

export function formatDuration(seconds) {
  const whole = Math.floor(Math.abs(seconds));
  const [days, hours, minutes] = [whole / 86400, (whole / 3600) % 24, (whole / 60) % 60].map(Math.floor);
  const text = days ? `${days}d ${hours}h` : hours ? `${hours}h ${minutes}m` : `${minutes}:${String(whole % 60).padStart(2, "0")}`;
  return (seconds < 0 ? "−" : "") + text.replace(/ 0[hm]$/, "");
}
