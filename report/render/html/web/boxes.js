// The flame graph's tree, in either direction. It is worked out only as far as it is drawn.
/** @import { View } from './weights.js' */

export class Box {
  depth = 0;

  /**
   * @param {?Box} parent
   * @param {number} func
   * @param {(box: Box) => Box[]} expand
   */
  constructor(parent, func, expand) {
    this.parent = parent;
    this.func = func;
    this.expand = expand;
    if (parent) this.depth = parent.depth + 1;
    this.now = 0;
    this.before = 0;
    /** @type {number[]} top down, its call; inverted, pairs of a leaf and the call reached */
    this.calls = [];
    /** @type {?Box[]} */
    this.known = null;
  }

  /** Heaviest first, in an order that holds for both sides of a diff. */
  get children() {
    this.known ??= this.expand(this).sort((a, b) => b.now + b.before - a.now - a.before);
    return this.known;
  }

  /** The same path of functions in another tree, as far as it goes there. @param {Box} root */
  findIn(root) {
    let found = root;
    for (const { func } of this.path().slice(1)) {
      const next = found.children.find((child) => child.func === func);
      if (!next) break;
      found = next;
    }
    return found;
  }

  /** From the root to this. */
  path() {
    const boxes = [];
    for (let /** @type {?Box} */ box = this; box; box = box.parent) boxes.push(box);
    return boxes.reverse();
  }
}

/**
 * @param {View} view
 * @returns {(box: Box) => Box[]}
 */
function calleesIn({ profile: { calls }, now, before }) {
  return (box) => {
    const children = [];
    const [own = 0] = box.calls;
    for (let call = own + 1; call < calls.end[own]; call = calls.end[call]) {
      if (!now.total[call] && !before?.total[call]) continue;
      const child = new Box(box, calls.func[call], box.expand);
      child.now = now.total[call];
      child.before = before?.total[call] ?? 0;
      child.calls = [call];
      children.push(child);
    }
    return children;
  };
}

/**
 * @param {View} view
 * @returns {(box: Box) => Box[]}
 */
function callersIn({ profile: { calls }, now, before }) {
  return (box) => {
    /** @type {Map<number, Box>} */
    const children = new Map();
    /** @type {(leaf: number, call: number) => void} */
    const add = (leaf, call) => {
      const func = calls.func[call];
      let child = children.get(func);
      if (!child) children.set(func, (child = new Box(box, func, box.expand)));
      child.now += now.self[leaf];
      child.before += before?.self[leaf] ?? 0;
      child.calls.push(leaf, call);
    };
    for (let call = 1; !box.parent && call < calls.count; call++) {
      if (now.self[call] || before?.self[call]) add(call, call);
    }
    for (let i = 0; i < box.calls.length; i += 2) {
      const caller = calls.parent[box.calls[i + 1]];
      if (caller) add(box.calls[i], caller);
    }
    box.calls = [];
    return [...children.values()];
  };
}

/**
 * @param {View} view
 * @param {boolean} inverted
 */
export function rootBox(view, inverted) {
  const root = new Box(null, -1, inverted ? callersIn(view) : calleesIn(view));
  root.now = view.now.total[0];
  root.before = view.before?.total[0] ?? 0;
  return root;
}
