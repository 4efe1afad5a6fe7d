// Which step is shown, and the controls that change it.
import { tally } from "wording.js";

const SECONDS_TO_PLAY = 14;

const [slider, count, pace, playButton] = ["step", "count", "pace", "play"].map((id) =>
  document.getElementById(id),
);

export class Player {
  playing = null; // The step and the time at which play began.

  constructor(last, onChange) {
    Object.assign(this, { last, onChange, step: last });
    slider.max = last;
    slider.oninput = () => this.goTo(Number(slider.value));
    pace.onchange = () => this.playing && this.play();
    count.style.width = `${tally(last, last).length}ch`;
  }

  goTo(step) {
    this.step = Math.min(Math.max(step, 0), this.last);
    this.playing = null;
    this.onChange();
  }

  play() {
    this.playing = { from: this.step < this.last ? this.step : 0, since: performance.now() };
    this.onChange();
  }

  toggle() {
    if (this.playing || this.last === 0) this.goTo(this.step);
    else this.play();
  }

  // Called once for each frame.
  update() {
    if (this.playing) this.advance();
    slider.value = this.step;
    count.textContent = tally(this.step, this.last);
    playButton.textContent = this.playing ? "Pause" : "Play";
  }

  advance() {
    const { from, since } = this.playing;
    const seconds = (performance.now() - since) / 1000;
    const perSecond = Number(pace.value);
    // Speeding up gives short searches time to be seen beside long ones.
    const share = Math.cbrt(from / this.last) + seconds / SECONDS_TO_PLAY;
    const step = perSecond ? from + perSecond * seconds : this.last * share ** 3;
    this.step = Math.min(Math.max(Math.floor(step), from), this.last);
    if (this.step === this.last) this.playing = null;
    this.onChange();
  }
}
