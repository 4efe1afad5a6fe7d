// Mouse and fingers on a canvas: point, pan and zoom, without trapping the page's own scrolling.
import { area, cellAt } from "recording.js";

const pageScrolls = () => document.documentElement.scrollHeight > innerHeight + 1;

// The middle of one or two pointers, and the distance between them.
function grip(pointers) {
  const [a, b = a] = pointers.values();
  return {
    x: (a.x + b.x) / 2,
    y: (a.y + b.y) / 2,
    span: Math.hypot(a.x - b.x, a.y - b.y),
  };
}

// `point` is called with the cell under the pointer, or with null.
export function followGestures(canvas, view, point) {
  const held = new Map();
  const positionOf = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const onGrid = ({ x, y }) => view.toGrid(canvas, x, y);
  const pointAt = (event) => {
    const [u, v] = onGrid(positionOf(event));
    const inside = u >= area.left && u < area.right && v >= area.bottom && v < area.top;
    point(inside ? cellAt(Math.floor(v), Math.floor(u)) : null);
  };

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    held.set(event.pointerId, positionOf(event));
    canvas.setPointerCapture(event.pointerId);
    if (held.size === 1) pointAt(event);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => held.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    if (!held.has(event.pointerId)) return pointAt(event);
    const before = grip(held);
    held.set(event.pointerId, positionOf(event));
    const after = grip(held);
    view.pan(after.x - before.x, after.y - before.y);
    if (before.span && after.span) view.zoom(after.span / before.span, onGrid(after));
  };
  // A finger leaves as soon as it lifts, and the values of the cell that it tapped should stay.
  canvas.onpointerleave = (event) => event.pointerType === "mouse" && point(null);
  canvas.ondblclick = () => view.fit();

  // One finger scrolls the page (see touch-action in page.css), and two belong to the map.
  const keepPinch = (event) => {
    if (event.touches.length > 1 && event.cancelable) event.preventDefault();
  };
  canvas.addEventListener("touchmove", keepPinch, { passive: false });

  // A pinch on a touchpad arrives as the wheel with Ctrl.
  canvas.onwheel = (event) => {
    if (pageScrolls() && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    view.zoom(1.002 ** -event.deltaY, onGrid(positionOf(event)));
  };
}
