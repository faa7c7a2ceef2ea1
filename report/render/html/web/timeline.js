// Each thread's activity over time. Dragging selects a range; a thread's label selects the thread.
import { byId, freshContext, make, press, styleValue } from './dom.js';
import { amount, instant } from './format.js';
/** @import { Profile, Time } from './data.js' */
/** @import { Scope, View } from './weights.js' */

// The style sheet gives the labels the same heights.
const AXIS_HEIGHT = 18;
const SUM_HEIGHT = 36;
const LANE_HEIGHT = 20;
const MOST_LANES = 60;
const BAR_PIXELS = 3;
const SAMPLES_PER_BAR = 4;
const TICK_PIXELS = 90;

/**
 * The busiest threads, and the weight in each slot of all threads and then of each of those.
 * @param {Profile} profile
 * @param {number} event
 * @param {number} slots
 */
function activityOf({ facts, entries }, event, slots) {
  const { count, thread, slot, series, weight, samples } = entries;
  const sums = new Float64Array(facts.threads?.length ?? 0);
  const timed = (/** @type {number} */ i) => series[i] === event && slot[i] < slots;
  for (let i = 0; i < count; i++) if (timed(i)) sums[thread[i]] += weight[i];
  const busy = [...sums.keys()].filter((i) => sums[i]).sort((a, b) => sums[b] - sums[a]);
  const threads = busy.length > 1 ? busy.slice(0, MOST_LANES).sort((a, b) => a - b) : [];
  const laneOf = new Int32Array(sums.length);
  threads.forEach((index, lane) => (laneOf[index] = lane + 1));
  const lanes = [-1, ...threads].map(() => new Float64Array(slots));
  const sampled = new Float64Array(sums.length);
  for (let i = 0; i < count; i++) {
    if (!timed(i)) continue;
    sampled[thread[i]] += samples[i];
    lanes[0][slot[i]] += weight[i];
    if (laneOf[thread[i]]) lanes[laneOf[thread[i]]][slot[i]] += weight[i];
  }
  const period = busy.length ? sums[busy[0]] / sampled[busy[0]] : 0;
  return { event, busy, threads, lanes, period };
}

export class Timeline {
  /**
   * @param {Profile} profile
   * @param {Time} time
   * @param {Scope} scope which the user changes here
   * @param {() => void} onChange
   */
  constructor(profile, time, scope, onChange) {
    this.profile = profile;
    this.time = time;
    this.scope = scope;
    this.onChange = onChange;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId('timeline'));
    this.activity = activityOf(profile, scope.event, time.slots);
    this.makeLabels();
    this.canvas.onpointerdown = (event) => this.drag(event);
    this.canvas.onkeydown = (event) => this.takeKey(event);
  }

  /** @param {View} view */
  show(view) {
    const { range, threads, event } = this.scope;
    if (event !== this.activity.event) {
      this.activity = activityOf(this.profile, event, this.time.slots);
      this.makeLabels();
    }
    byId('lanes').querySelectorAll('button').forEach((button, lane) => {
      press(button, threads.has(this.activity.threads[lane - 1]));
    });
    const parts = [
      range && `${this.timeAt(range[0])} to ${this.timeAt(range[1])}`,
      threads.size && `${threads.size} of the threads`,
    ].filter(Boolean);
    byId('selection').textContent = parts.length
      ? `${parts.join(', ')}: ${amount(view.now.sampleCount, '')} samples`
      : 'drag to select a range';
    this.paint();
  }

  /** @param {number} slot */
  timeAt(slot) {
    return instant(this.time.origin + slot * this.time.slot);
  }

  makeLabels() {
    const { busy, threads } = this.activity;
    const { threads: all = [] } = this.profile.facts;
    const label = (/** @type {number} */ index) =>
      make('button', '', `${all[index].name} `, make('span', 'faint', String(all[index].tid)));
    const sum =
      busy.length === 1 ? label(busy[0]) : make('button', '', `${amount(busy.length, '')} threads`);
    sum.onclick = () => {
      this.scope.threads.clear();
      this.onChange();
    };
    const buttons = threads.map((index) => {
      const button = label(index);
      button.title = `${all[index].command}, pid ${all[index].pid}`;
      button.onclick = () => this.toggleThread(index);
      return button;
    });
    byId('lanes').replaceChildren(sum, ...buttons);
  }

  /** @param {number} index */
  toggleThread(index) {
    if (!this.scope.threads.delete(index)) this.scope.threads.add(index);
    this.onChange();
  }

  /** The weight in each bar. A bar spans a few samples, or it would flicker. */
  bars() {
    const { lanes, period, event } = this.activity;
    const { slots, slot } = this.time;
    const steady = this.profile.facts.events[event]?.unit === 'ns' ? SAMPLES_PER_BAR * period : 0;
    const step = Math.ceil(Math.max((BAR_PIXELS * slots) / this.canvas.clientWidth, steady / slot));
    const heights = lanes.map((lane) =>
      Array.from({ length: Math.ceil(slots / step) }, (_, bar) =>
        lane.subarray(bar * step, (bar + 1) * step).reduce((a, b) => a + b, 0),
      ),
    );
    return { step, heights };
  }

  paint() {
    const { threads } = this.activity;
    const height = AXIS_HEIGHT + SUM_HEIGHT + threads.length * LANE_HEIGHT;
    const context = freshContext(this.canvas, height);
    const scale = this.canvas.clientWidth / this.time.slots;
    if (!scale) return;
    const { step, heights } = this.bars();
    const peaks = heights.map((bars) => Math.max(...bars));
    const [ground, activity] = [styleValue('--hover'), styleValue('--activity')];
    this.paintAxis(context, scale);
    heights.forEach((bars, lane) => {
      const room = (lane ? LANE_HEIGHT : SUM_HEIGHT) - 3;
      const bottom = AXIS_HEIGHT + SUM_HEIGHT + lane * LANE_HEIGHT - 1;
      const peak = lane ? Math.max(...peaks.slice(1)) : peaks[0];
      const chosen = !lane || !this.scope.threads.size || this.scope.threads.has(threads[lane - 1]);
      context.globalAlpha = chosen ? 1 : 0.3;
      context.fillStyle = ground;
      context.fillRect(0, bottom - room, this.canvas.clientWidth, room);
      context.fillStyle = activity;
      context.beginPath();
      bars.forEach((weight, bar) => {
        const own = weight && Math.max(1, (room * weight) / peak);
        context.rect(bar * step * scale, bottom - own, step * scale, own);
      });
      context.fill();
    });
    this.paintRange(context, scale, height);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} scale pixels for each slot
   */
  paintAxis(context, scale) {
    const least = (TICK_PIXELS / scale) * this.time.slot;
    const decade = 10 ** Math.floor(Math.log10(least));
    const gap = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
    context.fillStyle = styleValue('--faint');
    for (let slot = 0; slot < this.time.slots; slot += gap / this.time.slot) {
      context.fillRect(Math.round(slot * scale), 3, 1, AXIS_HEIGHT - 3);
      if ((this.time.slots - slot) * scale < TICK_PIXELS / 2) break;
      context.fillText(this.timeAt(slot), slot * scale + 5, AXIS_HEIGHT / 2);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} scale
   * @param {number} height
   */
  paintRange(context, scale, height) {
    if (!this.scope.range) return;
    const [left, right] = this.scope.range.map((slot) => slot * scale);
    context.globalAlpha = 0.68;
    context.fillStyle = styleValue('--card');
    context.fillRect(0, AXIS_HEIGHT, left, height);
    context.fillRect(right, AXIS_HEIGHT, this.canvas.clientWidth, height);
    context.globalAlpha = 1;
    context.strokeStyle = styleValue('--accent');
    context.strokeRect(left, AXIS_HEIGHT + 0.5, right - left, height - AXIS_HEIGHT - 1);
  }

  /** @param {PointerEvent} start */
  drag(start) {
    const { canvas, time } = this;
    const slotAt = (/** @type {PointerEvent} */ { offsetX }) =>
      Math.round(Math.max(0, Math.min(1, offsetX / canvas.clientWidth)) * time.slots);
    const anchor = slotAt(start);
    if (start.button) return;
    canvas.setPointerCapture(start.pointerId);
    this.scope.range = null;
    canvas.onpointermove = (event) => {
      const ends = [anchor, slotAt(event)];
      this.scope.range = ends[0] === ends[1] ? null : [Math.min(...ends), Math.max(...ends)];
      this.paint();
    };
    canvas.onpointerup = canvas.onpointercancel = () => {
      canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      this.onChange();
    };
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const { slots } = this.time;
    const step = Math.ceil(slots / 20);
    const move = { ArrowLeft: -step, ArrowRight: step }[event.key];
    const [from, until] = this.scope.range ?? [0, 0];
    if (event.key === 'Escape') {
      this.scope.range = null;
    } else if (!move || event.altKey || event.metaKey) {
      return;
    } else if (event.shiftKey || !this.scope.range) {
      this.scope.range = [from, Math.min(slots, Math.max(from + step, until + move))];
    } else {
      const shift = Math.max(-from, Math.min(slots - until, move));
      this.scope.range = [from + shift, until + shift];
    }
    event.preventDefault();
    this.onChange();
  }
}
