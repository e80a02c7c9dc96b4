// What the pieces look like: the lab's own images, or its shapes in its colours.

import { get, pause } from "./server.js";

const sources = new Map();
let colors;

const keyOf = (piece) => piece.image ?? `${piece.color} ${piece.shape}`;

export const nameOf = (piece) => (piece.image ? "picture" : `${piece.color} ${piece.shape.split("/").pop()}`.toLowerCase().replaceAll("_", " "));
export const sourceOf = (piece) => sources.get(keyOf(piece));

/** All are fetched before a board is shown, so that no reaction time includes a download. */
export async function preload(pieces) {
  colors ??= await get("colorMap");
  const wanted = new Map(pieces.filter((piece) => !sourceOf(piece)).map((piece) => [keyOf(piece), piece]));
  await Promise.all([...wanted].map(async ([key, piece]) => sources.set(key, await (piece.image ? image(piece) : shape(piece)))));
}

async function image(piece) {
  const picture = Object.assign(new Image(), { src: `/lab/GetImageServlet?${new URLSearchParams({ image: piece.image })}` });
  await picture.decode().catch(() => {});
  return picture.src;
}

/** It becomes a picture, in which nothing can run. */
async function shape(piece) {
  const response = await fetch(`/lab/admin/getSvg.jsp?${new URLSearchParams({ shape: piece.shape })}`).catch(() => null);
  if (!response) return pause(1).then(() => shape(piece));
  const color = colors[piece.color.toUpperCase()];
  if (!response.ok || !color) throw new Error(`The study has no drawing of a ${nameOf(piece)}`);
  const drawing = new DOMParser().parseFromString(await response.text(), "image/svg+xml").documentElement;
  drawing.setAttribute("color", `rgb(${color})`);
  drawing.setAttribute("fill", "currentColor");
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(drawing))}`;
}
