// One search's box on the page: its canvas and the text around it.
import { Drawing } from "drawing.js";
import { aboutCell, method, result, tally } from "wording.js";

export class Panel {
  constructor(search, view) {
    Object.assign(this, { search, view });
    this.element = document.getElementById("panel").content.firstElementChild.cloneNode(true);
    this.canvas = this.element.querySelector("canvas");
    this.canvas.ariaLabel = `Cells expanded by ${search.title}`;
    this.write("title", search.title);
    this.write("method", method(search));
    this.write("result", result(search));
    // Room for the longest tally, so that counting never moves the text beside it.
    this.part("tally").style.width = `${tally(search.total, search.total).length}ch`;
  }

  part(name) {
    return this.element.querySelector(`.${name}`);
  }

  write(name, text) {
    this.part(name).textContent = text;
  }

  viewChanged() {
    this.drawing = null;
  }

  // With no cell pointed at, the text follows the one being expanded.
  show(sharedStep, pointed) {
    const { search } = this;
    const step = Math.min(sharedStep, search.total);
    const followed = step < search.total ? search.expandedAt(Math.max(step, 1)) : search.target;
    const [status, values] = aboutCell(search, pointed ?? followed, step);
    this.write("tally", tally(step, search.total));
    this.write("status", status);
    this.write("values", values);
    this.drawing ??= new Drawing(this.canvas, search, this.view);
    this.drawing.draw(step, pointed);
  }
}
