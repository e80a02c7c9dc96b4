// How to play, in words. What is particular to a series is beside the board.

import { el } from "../dom.js";

const PAIRS = {
  coop: "You play with a partner and share your points. You take turns, one move each.",
  adve: "You play against an opponent. You keep the turn until you make a mistake, and earn points for the pieces that you remove.",
};

export function instructions(kind, isAssisted) {
  const item = (lead, rest) => el("li", el("strong", lead), " ", rest);
  return el(
    "ul.instructions",
    item("Clear the board", "by moving each piece into a bucket. The buckets are in the corners, numbered 0 to 3 clockwise from the top left."),
    item("A hidden rule", "decides which piece may go into which bucket. Find it by trying moves. It stays the same for several boards, and you are told when it changes."),
    item("To move,", "drag a piece to a bucket. Or click or tap the piece, and then the bucket. Or type the piece's letter, and then the bucket's number."),
    item("A right move", "removes the piece. After a wrong one, the piece stays. The fewer mistakes you make, the more points you earn."),
    item("A crossed-out piece,", "if you see one, cannot move yet. Trying it counts as a mistake."),
    PAIRS[kind] && item("There are two of you.", `${PAIRS[kind]} Please do not keep them waiting, or the game will end.`),
    isAssisted && item("An assistant", "may suggest moves for some rules. Whether you follow it is up to you."),
  );
}
