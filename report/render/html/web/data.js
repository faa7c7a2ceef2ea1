// Reads what document.c wrote: facts as JSON, then calls and weights as gzipped LEB128 numbers.
import { byId } from './dom.js';

/**
 * @typedef {object} SampledEvent
 * @property {string} name
 * @property {string} unit
 * @property {number} whole its weight before any filter on functions
 * @property {number} [noise] in a diff: times the root of two weights' sum, their noise
 *
 * @typedef {number | string | null} Count a value, or why there is none
 * @typedef {{name: string, command: string, pid: number, tid: number, counts: Count[]}} Thread
 * @typedef {{name: string, unit: string, total: Count, missing: number, running: number}} Counter
 * @typedef {{name: string, unit: string, before: ?number, after: ?number,
 *            beyond_noise: ?boolean, reason?: string}} CounterChange
 * @typedef {{path: string, open: boolean, calls: number, elapsed: number, self: number,
 *            samples: number, counts: Count[]}} Region
 * @typedef {{name: string, kind: 'code' | 'kernel' | 'none'}} Module
 * @typedef {{origin: number, slot: number, slots: number}} Time
 *
 * @typedef {object} Facts
 * @property {string} title
 * @property {string[]} head a subtitle, then warnings
 * @property {string[]} foot
 * @property {string[]} [peers] the text report's tables of hosts and ranks
 * @property {[label: string, value: string][]} figures
 * @property {[name: string, module: number, inlined: number][]} functions
 * @property {Module[]} modules
 * @property {SampledEvent[]} events
 * @property {number} calls
 * @property {number} entries
 * @property {Time} [time] this and the next three are for one run
 * @property {Thread[]} [threads]
 * @property {Counter[]} [counters]
 * @property {Region[]} [regions]
 * @property {CounterChange[]} [changes] for a diff, in which each event has two series
 *
 * @typedef {Awaited<ReturnType<typeof loadProfile>>} Profile
 */

/** @param {string} base64 */
async function numberReader(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = 0;

  return () => {
    let byte = bytes[at++];
    let value = byte & 127;
    for (let scale = 128; byte > 127; scale *= 128) {
      byte = bytes[at++];
      value += (byte & 127) * scale;
    }
    return value;
  };
}

/**
 * Calls come depth first, so those below call N are the ones from N + 1 up to end[N].
 * @param {() => number} next
 * @param {number} count
 */
function readCalls(next, count) {
  const parent = new Int32Array(count);
  const func = new Int32Array(count).fill(-1, 0, 1);
  const end = new Int32Array(count).fill(count);
  for (let call = 1; call < count; call++) {
    let open = call - 1;
    for (let climb = next(); climb > 0; climb--) {
      end[open] = call;
      open = parent[open];
    }
    parent[call] = open;
    func[call] = next();
  }
  return { count, parent, func, end };
}

/**
 * An entry is the weight of one series on one call, in one thread and slot of time.
 * @param {() => number} next
 * @param {number} count
 * @param {number} seriesCount
 */
function readEntries(next, count, seriesCount) {
  const thread = new Int32Array(count);
  const slot = new Uint16Array(count);
  const series = new Uint16Array(count);
  const call = new Int32Array(count);
  const samples = new Uint32Array(count);
  const weight = new Float64Array(count);
  for (let i = 0; i < count; ) {
    const owner = next();
    const when = next();
    for (let key = 0, end = i + next(); i < end; i++) {
      key += next();
      thread[i] = owner;
      slot[i] = when;
      call[i] = key / seriesCount;
      series[i] = key - call[i] * seriesCount;
      samples[i] = next();
      weight[i] = next();
    }
  }
  return { count, thread, slot, series, call, samples, weight };
}

export async function loadProfile() {
  const facts = /** @type {Facts} */ (JSON.parse(byId('facts').textContent));
  const next = await numberReader(byId('stream').textContent);
  const calls = readCalls(next, facts.calls);
  const entries = readEntries(next, facts.entries, facts.events.length * (facts.changes ? 2 : 1));
  return { facts, calls, entries };
}

/**
 * @param {Facts} facts
 * @param {number} func a function, or -1 for the root
 */
export function functionName(facts, func) {
  return func < 0 ? 'all' : facts.functions[func][0];
}

/**
 * @param {Facts} facts
 * @param {number} func
 */
export function moduleText(facts, func) {
  if (func < 0) return '';
  const [, module, inlined] = facts.functions[func];
  return facts.modules[module].name + (inlined ? ', inlined' : '');
}
