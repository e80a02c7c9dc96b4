// Tracks and maps, with the pawns on them.

import { el, svg } from "../dom.js";
import { avatar, formatName, formatValue, initial, seatIn, withNames } from "./format.js";
import { markPiece, pointsOf } from "./cards.js";

const UNIT = 60;
const CORNERS = { square: [4, Math.PI / 4, Math.SQRT1_2], hex: [6, Math.PI / 6, 1 / Math.sqrt(3)] };
const TERRAIN_HUES = [44, 130, 20, 85, 280, 330, 165];
const WATER = /sea|water|lake|river|ocean|~/i;

export function drawTrack({ spaces, pawns }) {
  const pawn = (name) => (seatIn(name) === null ? el("span.avatar", { title: name }, initial(name)) : el("span", { title: withNames(name) }, avatar(seatIn(name))));
  const space = (name, at) => {
    const here = Object.keys(pawns).filter((other) => pawns[other] === at);
    return markPiece(name, el("li", el("small", formatValue(name ?? ""), pointsOf(name) ? el("b", { title: "Points" }, ` ${pointsOf(name)}`) : null), el("span.pawns", here.map(pawn))));
  };
  return el("ol.track", spaces.map(space));
}

/** Return a space's key. On a grid, a view writes the space [2, 3] as "(2, 3)". */
const keyOf = (value) => (Array.isArray(value) ? `(${value.join(", ")})` : typeof value === "string" ? value : null);
const cellOf = (key) => /^\((\d+), (\d+)\)$/.exec(key)?.slice(1).map(Number);
const isSpace = (board, value) => Object.hasOwn(board.spaces, keyOf(value));

/** Return what a value says of each space: it may name one, list some, or be a dict by space. */
function marksOf(board, name, value) {
  if (isSpace(board, value)) return [[keyOf(value), formatName(name)]];
  if (Array.isArray(value)) return value.every((item) => isSpace(board, item)) ? value.map((item) => [keyOf(item), formatName(name)]) : [];
  const entries = value?.constructor === Object ? Object.entries(value) : [];
  return entries.every(([key]) => isSpace(board, key)) ? entries.map(([key, item]) => [key, item ? `${formatValue(item)} ${formatName(name)}` : ""]) : [];
}

export const isAboutSpaces = (board, value) => marksOf(board, "", value).length > 0;

/** Return a player's values without the spaces on which they stand, which the boards show. */
export const withoutPawns = (values, boards) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => !boards.some((board) => isSpace(board, value))));

/**
 * Return each space's centre, scaled so that the nearest two are a unit apart. Spaces with no coordinates form a ring.
 */
function layOut(board) {
  const keys = Object.keys(board.spaces);
  const given = (key) => board.points?.[key] ?? cellOf(key) ?? [board.spaces[key]?.x, board.spaces[key]?.y];
  const ring = (at) => [Math.sin((2 * Math.PI * at) / keys.length) * 1.5, -Math.cos((2 * Math.PI * at) / keys.length)];
  const points = keys.every((key) => given(key).every(Number.isFinite)) ? keys.map(given) : keys.map((_, at) => ring(at));
  const nearest = (point) => Math.min(...points.map((other) => Math.hypot(point[0] - other[0], point[1] - other[1]) || Infinity));
  const gap = cellOf(keys[0]) ? 1 : points.length > 1 ? Math.min(...points.map(nearest)) / 1.7 : 1;
  return Object.fromEntries(keys.map((key, at) => [key, points[at].slice(0, 2).map((number) => (number / gap) * UNIT)]));
}

function outline(shape) {
  if (!CORNERS[shape]) return svg("rect.ground", { x: -42, y: -30, width: 84, height: 60, rx: 16 });
  const [count, first, radius] = CORNERS[shape];
  const corner = (_, at) => [Math.cos, Math.sin].map((turn) => turn(first + (2 * Math.PI * at) / count) * radius * (UNIT - 3));
  return svg("polygon.ground", { points: Array.from({ length: count }, corner).join(" ") });
}

export function drawBoard(board, position) {
  const centres = layOut(board);
  const keys = Object.keys(centres);
  if (!keys.length) return null;
  const isGrid = Boolean(cellOf(keys[0]));
  const terrains = [...new Set(keys.map((key) => (isGrid ? formatValue(board.spaces[key]) : "")))];
  const marks = Object.entries(position.table).flatMap(([name, value]) => marksOf(board, name, value));
  const road = (from, to) => svg("line.road", { x1: centres[from][0], y1: centres[from][1], x2: centres[to][0], y2: centres[to][1] });

  function space(key) {
    const name = isGrid ? formatValue(board.spaces[key]) : key;
    const notes = marks.filter(([at, words]) => at === key && words).map(([, words]) => words);
    const here = position.players.filter((player) => Object.values(player).some((value) => keyOf(value) === key));
    const pawn = ({ seat }, at) =>
      svg(`g.pawn.seat-${seat % 8}`, { transform: `translate(${(at - (here.length - 1) / 2) * 15} ${isGrid ? 0 : -30})` }, svg("circle", { r: 11 }), svg("text", initial(withNames(`Seat ${seat}`))));
    const node = svg(
      "g.space",
      { transform: `translate(${centres[key]})`, "--hue": WATER.test(name) ? 200 : TERRAIN_HUES[Math.max(0, terrains.indexOf(name)) % TERRAIN_HUES.length] },
      svg("title", [isGrid ? `${key} ${name}` : name, ...notes].join(", ")),
      outline(isGrid ? (board.shape ?? "square") : "disc"),
      svg("text", { y: isGrid ? -13 : notes.length ? -6 : 0 }, name === "." ? "" : name.slice(0, isGrid ? 8 : 14)),
      svg("text.note", { y: isGrid ? 13 : 12 }, notes.join(", ").slice(0, isGrid ? 10 : 16)),
      here.map(pawn),
    );
    return markPiece(cellOf(key) ?? key, node);
  }

  const [xs, ys] = [0, 1].map((axis) => keys.map((key) => centres[key][axis]));
  const [left, top] = [xs, ys].map((numbers) => Math.min(...numbers) - 48);
  const [width, height] = [Math.max(...xs) + 48 - left, Math.max(...ys) + 48 - top];
  const roads = isGrid ? [] : keys.flatMap((from) => Object.keys(board.links[from] ?? {}).map((to) => road(from, to)));
  const drawing = svg("svg", { viewBox: `${left} ${top} ${width} ${height}`, role: "img", "aria-label": "The board" }, roads, keys.map(space));
  return el("div.board", { "--shape": width / height, "--width": `${width}px` }, drawing);
}
