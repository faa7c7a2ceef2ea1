// Sums the entries that the user has selected, by call and by function.
/** @import { Profile, SampledEvent } from './data.js' */

/**
 * @typedef {object} Scope
 * @property {number} event
 * @property {?[from: number, until: number]} range in slots
 * @property {Set<number>} threads empty for all
 *
 * @typedef {ReturnType<typeof weigh>} Weights
 *
 * @typedef {object} View what every part of the page draws
 * @property {Profile} profile
 * @property {SampledEvent} event
 * @property {Weights} now
 * @property {?Weights} before in a diff
 * @property {number} whole what shares are of
 */

/**
 * A stack counts once in a function's total, however it recurses.
 * @param {Profile} profile
 * @param {Float64Array} self
 * @param {Float64Array} total
 */
function sumFunctions({ facts, calls }, self, total) {
  const funcSelf = new Float64Array(facts.functions.length);
  const funcTotal = new Float64Array(facts.functions.length);
  const insideUntil = new Int32Array(facts.functions.length);
  const { count, func, end } = calls;
  for (let call = 1; call < count; call = total[call] ? call + 1 : end[call]) {
    funcSelf[func[call]] += self[call];
    if (call < insideUntil[func[call]]) continue;
    funcTotal[func[call]] += total[call];
    insideUntil[func[call]] = end[call];
  }
  return { funcSelf, funcTotal };
}

/**
 * @param {Profile} profile
 * @param {number} wanted a series
 * @param {Scope} scope
 */
function sumEntries({ facts, calls, entries }, wanted, { range, threads }) {
  const { count, thread, slot, series, call, samples, weight } = entries;
  const { func } = calls;
  const [from, until] = range ?? [0, (facts.time?.slots ?? 0) + 1];
  const everyThread = !threads.size;
  const self = new Float64Array(calls.count);
  const funcSamples = new Float64Array(facts.functions.length);
  for (let i = 0; i < count; i++) {
    if (series[i] !== wanted || slot[i] < from || slot[i] >= until) continue;
    if (!everyThread && !threads.has(thread[i])) continue;
    self[call[i]] += weight[i];
    funcSamples[func[call[i]]] += samples[i];
  }
  return { self, funcSamples };
}

/**
 * @param {Int32Array} parent
 * @param {Float64Array} self
 */
function sumTotals(parent, self) {
  const total = self.slice();
  for (let i = total.length - 1; i > 0; i--) total[parent[i]] += total[i];
  return total;
}

/**
 * Each long loop has a function to itself, which lets the browser compile it sooner.
 * @param {Profile} profile
 * @param {number} series
 * @param {Scope} scope
 */
function weigh(profile, series, scope) {
  const { self, funcSamples } = sumEntries(profile, series, scope);
  const total = sumTotals(profile.calls.parent, self);
  const sampleCount = funcSamples.reduce((a, b) => a + b, 0);
  return { self, total, funcSamples, sampleCount, ...sumFunctions(profile, self, total) };
}

/**
 * @param {Profile} profile
 * @param {Scope} scope
 * @returns {View}
 */
export function viewOf(profile, scope) {
  const event = profile.facts.events[scope.event] ?? { name: '', unit: '', whole: 0 };
  const diff = Boolean(profile.facts.changes);
  const now = weigh(profile, diff ? 2 * scope.event + 1 : scope.event, scope);
  const before = diff ? weigh(profile, 2 * scope.event, scope) : null;
  const whole = scope.range || scope.threads.size ? now.total[0] : event.whole;
  return { profile, event, now, before, whole };
}

/**
 * @param {SampledEvent} event
 * @param {number} before
 * @param {number} after
 */
export function beyondNoise(event, before, after) {
  return Math.abs(after - before) > (event.noise ?? 0) * Math.sqrt(before + after);
}

/**
 * The weight of the stacks that hold any of the marked functions.
 * @param {View} view
 * @param {Uint8Array} marked
 */
export function weightThrough({ profile: { calls }, now }, marked) {
  let sum = 0;
  for (let call = 1; call < calls.count; ) {
    const found = marked[calls.func[call]];
    if (found) sum += now.total[call];
    call = found || !now.total[call] ? calls.end[call] : call + 1;
  }
  return sum;
}

/**
 * The weights of the functions next to one. A stack counts once for each neighbour.
 * @param {Profile['calls']} calls
 * @param {Weights} weights
 * @param {number} chosen
 */
export function neighbours({ count, parent, func, end }, { total, funcTotal }, chosen) {
  const tally = () => ({
    sum: new Float64Array(funcTotal.length),
    insideUntil: new Int32Array(funcTotal.length),
  });
  const callers = tally();
  const callees = tally();
  /** @type {(side: typeof callers, other: number, call: number) => void} */
  const add = (side, other, call) => {
    if (call < side.insideUntil[other]) return;
    side.sum[other] += total[call];
    side.insideUntil[other] = end[call];
  };
  for (let call = 1; call < count; call = total[call] ? call + 1 : end[call]) {
    if (!parent[call]) continue;
    if (func[call] === chosen) add(callers, func[parent[call]], call);
    if (func[parent[call]] === chosen) add(callees, func[call], call);
  }
  return { callers: callers.sum, callees: callees.sum };
}
