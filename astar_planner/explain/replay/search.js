// One recorded search, and what it knew about any cell at any step. Step n is the nth expansion.
import { colOf, rowOf } from "recording.js";

export function firstAtLeast(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Search {
  // `cells`, `opened`, `waited`, `g` and `h` describe the frontier's entries: see recording.py.
  constructor({ numbers, ...facts }) {
    Object.assign(this, facts, numbers);
    const { cells, opened, waited, jumps } = this;
    this.jumpSteps = jumps.subarray(0, jumps.length / 2);
    this.jumpEnds = jumps.subarray(jumps.length / 2);
    this.cellOfStep = new Int32Array(this.total + 1);
    for (let i = 0; i < cells.length; i++) {
      if (waited[i]) this.cellOfStep[opened[i] + waited[i]] = cells[i];
    }
    // A path may begin with an escape from a blocked start, which the search never saw.
    const searched = (cell) => this.stateOf(cell, this.total);
    this.target = this.fromGoal ? this.path.find(searched) : this.path.at(-1);
  }

  // The cell that a step expands, or null if there is no such step.
  expandedAt(step) {
    return step >= 1 && step <= this.total ? this.cellOfStep[step] : null;
  }

  // The cell's g, h and f after `step`, and since when it has been expanded or on the frontier.
  stateOf(cell, step) {
    const { cells, opened, waited, weight } = this;
    let entry = -1;
    for (let i = firstAtLeast(cells, cell); cells[i] === cell && opened[i] <= step; i++) entry = i;
    if (entry < 0) return null;
    const [g, h] = [this.g[entry], this.h[entry]].map((value) => value / 10 ** this.decimals);
    const expanded = waited[entry] > 0 && opened[entry] + waited[entry] <= step;
    const since = opened[entry] + (expanded ? waited[entry] : 0);
    return { g, h, f: weight === null ? h : g + weight * h, expanded, since };
  }

  // The cells that jump number `index` passed over, as a box one cell thick.
  jumpBox(index) {
    const ends = [this.cellOfStep[this.jumpSteps[index]], this.jumpEnds[index]];
    const [low, high] = [Math.min(...ends), Math.max(...ends)];
    const along = rowOf(low) === rowOf(high) ? 1 : 0;
    return {
      left: colOf(low) + along,
      right: colOf(high) + 1 - along,
      bottom: rowOf(low) + 1 - along,
      top: rowOf(high) + along,
    };
  }

  // The first step, up to `step`, that jumped over the cell, or null.
  jumpedOver(cell, step) {
    const [row, col] = [rowOf(cell), colOf(cell)];
    for (let i = 0; this.jumpSteps[i] <= step; i++) {
      const { left, right, bottom, top } = this.jumpBox(i);
      if (col >= left && col < right && row >= bottom && row < top) return this.jumpSteps[i];
    }
    return null;
  }
}
