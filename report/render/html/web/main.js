// Holds what the user has chosen, and redraws the parts when it changes.
import { byId, make, press } from './dom.js';
import { amount, percent } from './format.js';
import { loadProfile } from './data.js';
import { viewOf, weightThrough } from './weights.js';
import { Palette } from './colours.js';
import { Flame } from './flame.js';
import { Timeline } from './timeline.js';
import { Functions } from './functions.js';
import { showCounterChanges, showThreadCounters } from './counters.js';
import { showRegions } from './regions.js';
/** @import { Facts, Profile } from './data.js' */
/** @import { Scope } from './weights.js' */

/** @param {Facts} facts */
function showWords({ title, head, foot, figures, changes, peers = [] }) {
  const [subtitle, ...warnings] = head;
  document.title = `${title} · pmushim${changes ? ' diff' : ''}`;
  byId('title').textContent = title;
  byId('subtitle').textContent = subtitle;
  byId('warnings').append(...warnings.map((line) => make('p', 'warning', line)));
  for (const line of foot) byId('foot').append(make('li', '', line));
  byId('peers').textContent = peers.join('\n');
  byId('peers-section').hidden = !peers.length;
  for (const [label, value] of figures) {
    byId('figures').append(make('div', '', make('dt', '', label), make('dd', '', value)));
  }
}

/**
 * Finds plain text in any case; /text/ is a regular expression, once it is a valid one.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcherOf(query) {
  try {
    const pattern = /^\/.+\/$/.test(query) && new RegExp(query.slice(1, -1));
    if (pattern) return (name) => pattern.test(name);
  } catch {
    // It is still being typed.
  }
  return (name) => name.toLowerCase().includes(query.toLowerCase());
}

class Page {
  /** @param {Profile} profile */
  constructor(profile) {
    const { events, time, counters, threads, changes } = profile.facts;
    this.profile = profile;
    this.sampled = [...events.keys()].filter((event) => changes || events[event].whole);
    /** @type {Scope} */
    this.scope = { event: this.sampled[0] ?? 0, range: null, threads: new Set() };
    this.view = viewOf(profile, this.scope);
    this.palette = new Palette(this.view);
    this.functions = new Functions(this.view, this.palette);
    this.flame = new Flame(this.view, this.palette, (func) => this.functions.choose(func));
    this.timeline = time && new Timeline(profile, time, this.scope, () => this.reweigh());
    this.search = /** @type {HTMLInputElement} */ (byId('search'));
    this.counters =
      counters &&
      showThreadCounters(counters, threads ?? [], this.scope.threads, (row) => {
        if (row < 0) this.scope.threads.clear();
        if (row < 0) this.reweigh();
        else this.timeline?.toggleThread(row);
      });
    if (changes) showCounterChanges(changes);
    showRegions(profile.facts.regions ?? [], counters ?? []);
    byId('sides').hidden = !changes;
    byId('timeline-section').hidden = !time || !this.sampled.length;
    byId('flame-section').hidden = byId('functions-section').hidden = !this.sampled.length;
    this.listen();
    this.redraw(false);
  }

  listen() {
    for (const event of this.sampled) {
      const button = make('button', '', this.profile.facts.events[event].name);
      button.onclick = () => this.setEvent(event);
      byId('events').append(button);
    }
    byId('top-down').onclick = () => this.redraw(false);
    byId('inverted').onclick = () => this.redraw(true);
    byId('by-before').onclick = () => this.setSide('before');
    byId('by-after').onclick = () => this.setSide('now');
    byId('reset').onclick = () => this.reset();
    byId('theme').onclick = () => this.switchTheme();
    this.search.oninput = () => {
      this.showMatches();
      this.flame.paint();
    };
    this.search.onkeydown = (event) => {
      if (event.key === 'Enter' || (event.key === 'Escape' && !this.search.value)) {
        byId('flame-scroll').focus();
      }
    };
    addEventListener('keydown', (event) => this.takeKey(event));
    addEventListener('resize', () => {
      this.flame.layOut();
      this.timeline?.paint();
    });
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const next = (this.sampled.indexOf(this.scope.event) + 1) % this.sampled.length;
    const action = new Map([
      ['/', () => this.search.select()],
      ['f', () => byId('flame-scroll').focus()],
      ['i', () => this.redraw(!this.flame.inverted)],
      ['e', () => this.setEvent(this.sampled[next] ?? 0)],
      ['r', () => this.reset()],
      ['t', () => this.switchTheme()],
    ]).get(event.key.toLowerCase());
    if (event.target === this.search || event.ctrlKey || event.metaKey || event.altKey) return;
    if (action) event.preventDefault();
    action?.();
  }

  /** @param {number} event */
  setEvent(event) {
    this.scope.event = event;
    this.reweigh();
  }

  /** @param {'now' | 'before'} side */
  setSide(side) {
    this.flame.side = side;
    this.redraw();
  }

  switchTheme() {
    const { dataset } = document.documentElement;
    dataset.theme = dataset.theme === 'dark' ? 'light' : 'dark';
    this.redraw();
  }

  reset() {
    this.scope.range = null;
    this.scope.threads.clear();
    this.search.value = '';
    [this.flame.zoomed] = this.flame.zoomed.path();
    this.reweigh();
  }

  reweigh() {
    this.view = viewOf(this.profile, this.scope);
    this.counters?.draw();
    this.redraw();
  }

  redraw(inverted = this.flame.inverted) {
    byId('events').querySelectorAll('button').forEach((button, index) => {
      press(button, this.sampled[index] === this.scope.event);
    });
    press(byId('top-down'), !inverted);
    press(byId('inverted'), inverted);
    press(byId('by-before'), this.flame.side === 'before');
    press(byId('by-after'), this.flame.side === 'now');
    byId('legend').replaceChildren(...this.palette.legend());
    // The tables go first, since they decide whether the window has a scroll bar.
    this.showMatches();
    this.timeline?.show(this.view);
    this.flame.show(this.view, inverted);
  }

  showMatches() {
    const query = this.search.value.trim();
    const finds = matcherOf(query);
    const { functions } = this.profile.facts;
    const matches = query ? Uint8Array.from(functions, ([name]) => Number(finds(name))) : null;
    const weight = matches ? weightThrough(this.view, matches) : 0;
    byId('matched').textContent = matches
      ? `${percent(weight, this.view.whole)} matched (${amount(weight, this.view.event.unit)})`
      : '';
    this.flame.matches = matches;
    this.functions.show(this.view, matches);
  }
}

async function start() {
  const dark = matchMedia('(prefers-color-scheme: dark)').matches;
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  const profile = await loadProfile();
  showWords(profile.facts);
  new Page(profile);
  document.body.ariaBusy = 'false';
}

start().catch((error) => {
  const advice = 'The file may be cut short, or the browser older than 2023.';
  byId('warnings').append(make('p', 'warning', `This page could not open (${error}). ${advice}`));
  throw error;
});
