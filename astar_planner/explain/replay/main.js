// Builds the page, lays it out, and binds the buttons and keys.
import { followGestures } from "gestures.js";
import { Panel } from "panel.js";
import { Player } from "player.js";
import { searches } from "recording.js";
import { Search } from "search.js";
import { View } from "view.js";
import { position } from "wording.js";

// In pixels: a panel's least size, and how much of it is not canvas.
const LEAST = { width: 330, height: 270 };
const TRIM = { width: 30, height: 110 };

const main = document.querySelector("main");
const view = new View(() => {
  for (const panel of panels) panel.viewChanged();
  redraw();
});
const panels = searches.map((recorded) => new Panel(new Search(recorded), view));
const player = new Player(Math.max(...searches.map(({ total }) => total)), redraw);
let pointed = null;
let frameWanted = false;

function redraw() {
  if (frameWanted) return;
  frameWanted = true;
  requestAnimationFrame(() => {
    frameWanted = false;
    player.update();
    document.getElementById("position").textContent = pointed === null ? "" : position(pointed);
    for (const panel of panels) panel.show(player.step, pointed);
  });
}

// Choose the number of columns that shows the map largest, without scrolling if that can be done.
function layOut() {
  const room = innerHeight - (document.body.offsetHeight - main.offsetHeight);
  const layouts = panels
    .map((_, index) => index + 1)
    .map((columns) => ({
      columns,
      width: main.clientWidth / columns,
      height: room / Math.ceil(panels.length / columns),
    }))
    .filter(({ columns, width }) => columns === 1 || width >= LEAST.width);
  const scale = ({ width, height }) => View.scaleToFit(width - TRIM.width, height - TRIM.height);
  const unscrolled = layouts.filter(({ height }) => height >= LEAST.height);
  const best = unscrolled.sort((a, b) => scale(b) - scale(a))[0];
  main.style.gridTemplateColumns = `repeat(${(best ?? layouts.at(-1)).columns}, minmax(0, 1fr))`;
  main.classList.toggle("scrolled", !best);
  const least = (side) => Math.min(...panels.map(({ canvas }) => canvas[side]));
  view.resize(least("clientWidth"), least("clientHeight"));
}

// By the id of each button, whose `data-keys` do the same.
const actions = {
  first: () => player.goTo(0),
  back: (stride) => player.goTo(player.step - stride),
  play: () => player.toggle(),
  forward: (stride) => player.goTo(player.step + stride),
  last: () => player.goTo(player.last),
  "zoom-in": () => view.zoom(2),
  "zoom-out": () => view.zoom(1 / 2),
  fit: () => view.fit(),
};
const buttons = [...document.querySelectorAll("button")];
const act = (button, event) => actions[button.id](event.shiftKey ? 10 : 1);
for (const button of buttons) button.onclick = (event) => act(button, event);
addEventListener("keydown", (event) => {
  const button = buttons.find(({ dataset }) => dataset.keys.split(",").includes(event.key));
  if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault(); // Or the control that has the focus would act on the key as well.
  act(button, event);
});

for (const { element, canvas } of panels) {
  main.append(element);
  followGestures(canvas, view, (cell) => {
    pointed = cell;
    redraw();
  });
}
document.querySelector("fieldset").disabled = false;
addEventListener("resize", layOut);
layOut();
