// Dragging in a picture, by mouse, pen or finger.

const SLACK = 5;

/** Where an event is, in the coordinates of a picture's node. */
export const pointIn = (node, { clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(node.getScreenCTM().inverse());

/**
 * Follow the pointer that made the event `press`. Once it has really moved, `onMove(event)` hears where it goes.
 * In the end comes either `onRelease(event, hasMoved)` or, after Escape or an interruption, `onCancel()`.
 */
export function followDrag(press, { onMove, onRelease, onCancel }) {
  const listening = new AbortController();
  const listen = (kind, hear) => addEventListener(kind, (event) => (event.pointerId ?? press.pointerId) === press.pointerId && hear(event), { signal: listening.signal });
  let hasMoved = false;
  function end(tell) {
    listening.abort();
    tell();
  }
  listen("pointermove", (event) => {
    hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLACK;
    if (hasMoved) onMove(event);
  });
  listen("pointerup", (event) => end(() => onRelease(event, hasMoved)));
  listen("pointercancel", () => end(onCancel));
  listen("keydown", ({ key }) => key === "Escape" && end(onCancel));
}

export const isMainPress = (event) => event.isPrimary && event.button === 0;
