// The keys that stand for options.

const ARROWS = { up: ["up", "north"], down: ["down", "south"], left: ["left", "west"], right: ["right", "east"] };
const CAPS = { up: "↑", down: "↓", left: "←", right: "→", space: "Space" };

/**
 * Return each option's keys, as `Picture.key` writes them: those that the picture gives, arrows for directions, and
 * else digits.
 */
export function keysOf({ options, labels }, felt) {
  const given = [...felt.querySelectorAll("[data-key]")].map(({ dataset }) => [dataset.key, JSON.stringify(JSON.parse(dataset.option))]);
  const own = options.map((option) => given.filter(([, encoded]) => encoded === JSON.stringify(option)).map(([key]) => key));
  // Beside options that are numbers, the number of a key would only mislead.
  const hasNumbers = labels.some((label) => /^-?\d/.test(label));
  return labels.map((label, at) => {
    const arrow = Object.keys(ARROWS).find((key) => ARROWS[key].includes(label.toLowerCase().replace(/^(move|go|walk|step)[ _-]/, "")));
    const digit = hasNumbers ? /^\d$/.test(label) && label : options.length <= 12 && at < 9 && String(at + 1);
    return [...[arrow, !own[at].length && digit].filter((key) => key && !own.flat().includes(key)), ...own[at]];
  });
}

/** Return what is printed on a key. */
export const capOf = (key) => CAPS[key] ?? key.toUpperCase();

export const ariaNameOf = (key) => (key in ARROWS ? `Arrow${key[0].toUpperCase()}${key.slice(1)}` : capOf(key));

/** Return the key of an event, unless it is meant for something else. */
export function keyPressed(event) {
  const target = document.activeElement;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, textarea, select, dialog")) return null;
  if (event.key === " ") return target.closest("button, a, summary") ? null : "space";
  return event.key.startsWith("Arrow") && target.matches("[role=tab]") ? null : event.key.replace(/^Arrow/, "").toLowerCase();
}

// Cards show their keys once the keyboard is in use.
addEventListener("keydown", ({ target }) => target.closest("input, textarea") || document.documentElement.classList.add("has-keyboard"));
