// Options that take two steps: pick a named shape up, and put it on a shape that has it as `when_picked`. By two clicks, or a drag.

import { carrierOf } from "./motion.js";
import { followDrag, isMainPress, pointIn } from "./pointer.js";

/**
 * Let the shapes be picked up that have somewhere to go: a shape with the class `playable`, and an `onclick` that takes its option.
 * `onPick(targets)` is told those of the shape that is in hand, or null if none is. Returns whether any can be picked up.
 */
export function offerPicking(picture, onPick) {
  const waiting = [...picture.querySelectorAll("[data-when-picked]")];
  const targetsOf = (piece) => waiting.filter((node) => node.dataset.whenPicked === piece.dataset.name && node.matches(".playable"));
  const pieces = [...picture.querySelectorAll("[data-name]")];

  function pick(piece) {
    pieces.forEach((one) => one.classList.toggle("picked", one === piece));
    waiting.forEach((node) => node.classList.toggle("revealed", Boolean(piece) && node.dataset.whenPicked === piece.dataset.name));
    onPick(piece ? targetsOf(piece) : null);
  }

  function lift(piece, press) {
    const [carrier, wasPicked] = [carrierOf(piece), piece.matches(".picked")];
    const start = pointIn(carrier.parentNode, press);
    const putBack = () => carrier.removeAttribute("transform");
    pick(piece);
    followDrag(press, {
      onMove(event) {
        const { x, y } = pointIn(carrier.parentNode, event);
        carrier.setAttribute("transform", `translate(${x - start.x} ${y - start.y})`);
      },
      async onRelease(event, hasMoved) {
        if (!hasMoved) return wasPicked && pick(null);
        const under = document.elementsFromPoint(event.clientX, event.clientY);
        await targetsOf(piece).find((target) => under.some((node) => target.contains(node)))?.onclick(event);
        putBack();
      },
      onCancel: putBack,
    });
  }

  for (const piece of pieces) {
    const targets = targetsOf(piece);
    piece.classList.toggle("pickable", targets.length > 0);
    piece.classList.toggle("favoured", targets.some((target) => target.matches(".advised")));
    piece.onpointerdown = targets.length ? (press) => isMainPress(press) && lift(piece, press) : null;
  }
  const hasAny = pieces.some((piece) => piece.matches(".pickable"));
  picture.classList.toggle("picking", hasAny);
  picture.onclick = ({ target }) => target.closest(".pickable, .playable") || pick(null);
  pick(pieces.find((piece) => piece.matches(".picked.pickable")));
  return hasAny;
}
