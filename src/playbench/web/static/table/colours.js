// The colour of a card or a token. It follows from its colour, suit or kind, and stays the same throughout a game.

const NAMED = {
  red: "#bf3b2d", orange: "#f0953a", yellow: "#f3cc3c", green: "#2c7a43", blue: "#2a68b8", purple: "#7747ad", pink: "#b83a7e",
  brown: "#80552f", black: "#2b2f33", white: "#ebe7dc", grey: "#656c73", gray: "#656c73", gold: "#e9b93a", silver: "#c3c9cf", copper: "#a85a2c",
};
/** Kinds and suits that players know by a colour. */
const CUSTOMARY = [[/^(money|treasure|coins?)$/, "gold"], [/^(points?|victory)$/, "green"], [/^curse$/, "purple"], [/^action$/, "blue"], [/^(attack|hearts?|diamonds?|[♥♦])$/, "red"], [/^(spades?|clubs?|[♠♣])$/, "black"]];
/** For the rest. Each stands apart from its neighbours in the list. */
const PALETTE = ["#0f7683", "#b5501f", "#5a50b8", "#5d7a1c", "#b03565", "#2a68b8", "#8a6410", "#8a3fa6", "#1f7a5a", "#a8322f", "#4d6275", "#74502f"];
const LIGHT = 0.2;
const DARK_ENOUGH = 0.11;

const canvas = document.createElement("canvas").getContext("2d");

/** By family, its place in the palette. The browser keeps it, so that a reload changes no colour. */
let [places, storageKey] = [new Map(), null];

/** Use the colours that this browser has given to a game's families so far. */
export function useColoursOf(game) {
  if (storageKey === (storageKey = `colours of ${game}`)) return;
  try {
    places = new Map(JSON.parse(localStorage.getItem(storageKey)));
  } catch {
    places = new Map();
  }
}

function fromPalette(family) {
  if (!places.has(family)) {
    places.set(family, places.size % PALETTE.length);
    try {
      localStorage.setItem(storageKey, JSON.stringify([...places]));
    } catch {
      // Without storage, the colours last as long as the page.
    }
  }
  return PALETTE[places.get(family)];
}

/** Return the colour that a word names or is known by, if any. */
function namedColour(words) {
  const word = words.toLowerCase().split(/[\s_,-]+/).find((one) => Object.hasOwn(NAMED, one) || CUSTOMARY.some(([pattern]) => pattern.test(one)));
  return word && (Object.hasOwn(NAMED, word) ? NAMED[word] : NAMED[CUSTOMARY.find(([pattern]) => pattern.test(word))[1]]);
}

/**
 * Return the style properties of a family, which is a word or a number: its colour, that of text on it, and a shade of
 * it for text on paper. With `isColour`, the word may be any colour that CSS knows.
 */
export function coloursOf(family, isColour = false) {
  const word = String(family).toLowerCase();
  canvas.fillStyle = PALETTE[0];
  canvas.fillStyle = typeof family === "number" ? `hsl(${(200 + 9 * family) % 360} 62% 33%)` : namedColour(word) || (isColour && CSS.supports("color", word) ? word : fromPalette(word));
  const channels = (/^#(..)(..)(..)$/.exec(canvas.fillStyle) ?? ["", "55", "55", "55"]).slice(1).map((hex) => parseInt(hex, 16));
  let shade = channels;
  while (luminance(shade) > DARK_ENOUGH) shade = shade.map((channel) => Math.floor(0.9 * channel));
  return { "--colour": `rgb(${channels})`, "--on-colour": luminance(channels) > LIGHT ? "#14100a" : "#fff", "--shade": `rgb(${shade})` };
}

const luminance = (channels) => channels.reduce((sum, channel, at) => sum + [0.2126, 0.7152, 0.0722][at] * ((channel / 255 + 0.055) / 1.055) ** 2.4, 0);
