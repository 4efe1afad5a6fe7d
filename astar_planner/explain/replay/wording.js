// What the page says about a search and about a cell.
import { colOf, groundOf, origin, resolution, rowOf } from "recording.js";

const [INSCRIBED, LETHAL, UNKNOWN] = [253, 254, 255];

const grouped = (number) => number.toLocaleString("en");

export const figure = (value, { decimals }) => String(+value.toFixed(Math.max(decimals, 0)));

export const tally = (step, total) => `${grouped(step)} of ${grouped(total)}`;

// A weight of null is greedy search, and one of 0 is Dijkstra's.
function sum(weight, g, h) {
  if (weight === null) return h;
  if (weight === 0) return g;
  return weight === 1 ? `${g} + ${h}` : `${g} + ${weight} × ${h}`;
}

export function method({ weight, fromGoal, jumpSteps }) {
  const parts = [`f = ${sum(weight, "g", "h")}`];
  if (fromGoal) parts.push("searched from the goal");
  if (jumpSteps.length) parts.push("with jumps");
  return parts.join(", ");
}

export function result({ cost, bound }) {
  return `cost ${cost.toFixed(3)}, ${bound === null ? "no bound" : `bound ${+bound.toFixed(3)}`}`;
}

export function position(cell) {
  const [x0, y0, yaw] = origin;
  const [u, v] = [colOf(cell), rowOf(cell)].map((index) => (index + 0.5) * resolution);
  const x = x0 + u * Math.cos(yaw) - v * Math.sin(yaw);
  const y = y0 + u * Math.sin(yaw) + v * Math.cos(yaw);
  return `x ${x.toFixed(2)}, y ${y.toFixed(2)} (row ${rowOf(cell)}, column ${colOf(cell)})`;
}

// Two short lines: what has happened to the cell, and its values or the reason why it has none.
export function aboutCell(search, cell, step) {
  const state = search.stateOf(cell, step);
  if (!state) return aboutUnreached(search, cell, step);
  const [g, h, f] = [state.g, state.h, state.f].map((value) => figure(value, search));
  const unused = { null: ` (g ${g})`, 0: ` (h ${h})` }[search.weight] ?? "";
  const values = `f ${f} = ${sum(search.weight, `g ${g}`, `h ${h}`)}${unused}`;
  if (state.expanded) return [`expanded at step ${grouped(state.since)}`, values];
  if (cell === search.target && step === search.total) {
    return [`the ${search.fromGoal ? "start" : "goal"} is reached, so the search ends`, values];
  }
  if (cell === search.expandedAt(step + 1)) return ["on the frontier, and next in line", values];
  return [`on the frontier since step ${grouped(state.since)}`, values];
}

function aboutUnreached(search, cell, step) {
  const { cost, keepout } = groundOf(cell);
  if (keepout) return ["a keepout zone", "never entered"];
  if (cost === LETHAL) return ["a wall", "never entered"];
  if (cost === INSCRIBED) return ["too near an obstacle", "the robot would touch it"];
  const ground = { 0: "a free cell", [UNKNOWN]: "unknown space" }[cost] ?? `a cell of cost ${cost}`;
  const jump = search.jumpedOver(cell, step);
  if (jump !== null) return [`jumped over at step ${grouped(jump)}`, ground];
  return [step < search.total ? "not reached yet" : "never reached", ground];
}
