// The chart of how much moved and which way. Its scale is fixed, so that quiet looks quiet.

import { part, setAttributes, setRows, setTexts } from "./dom.js";
import { heading, moved, panned } from "./motion.js";
import { duration, percent } from "./words.js";

/** @typedef {import("./types.js").Second} Second */

const HEIGHT = 100;
const MOST_BARS = 150;
const ARROWS = 20;

/**
 * The cube root keeps a far-off person in sight on the same scale as a lorry. card.css places the labels to match.
 * @param {number} share
 */
function top(share) {
  return (HEIGHT * (1 - Math.cbrt(share))).toFixed(1);
}

/**
 * Groups seconds into slots that are tied to the clock, so that each keeps its shape as it slides left.
 * @param {Second[]} seconds
 * @param {number} length of a slot
 * @returns {[start: number, seconds: Second[]][]}
 */
function slots(seconds, length) {
  /** @type {[number, Second[]][]} */
  const all = [];
  for (const second of seconds) {
    const start = second.time - (second.time % length);
    if (all.at(-1)?.[0] !== start) all.push([start, []]);
    all[all.length - 1][1].push(second);
  }
  return all;
}

/**
 * Returns a path that covers the chart's height in the given seconds, and in no others.
 * @param {Second[]} seconds
 * @param {number} left the time at the left edge
 */
function bands(seconds, left) {
  let path = "";
  seconds.forEach(({ time }, i) => {
    if (seconds[i - 1]?.time !== time - 1) path += `M${time - left} ${HEIGHT}V0`;
    if (seconds[i + 1]?.time !== time + 1) path += `H${time + 1 - left}V${HEIGHT}Z`;
  });
  return path;
}

/** @param {Second[]} seconds */
function peak(seconds) {
  return seconds.reduce((most, second) => Math.max(most, second.moving ?? 0), 0);
}

/**
 * The chart is hatched as unmeasured, except where a measured second covers it.
 * @param {HTMLElement} timeline
 * @param {Second[]} history oldest first
 * @param {number} now
 * @param {number} span in seconds
 */
export function drawTimeline(timeline, history, now, span) {
  const left = Math.floor(now - 0.5) + 1 - span; // a second is drawn once it has had time to be measured
  const seconds = history.filter(({ time }) => time >= left && time < left + span);
  const moves = seconds.filter(moved);
  const bars = slots(moves, Math.ceil(span / MOST_BARS)).map(([, slot]) => {
    return `M${slot[0].time - left} ${HEIGHT}V${top(peak(slot))}H${slot[slot.length - 1].time + 1 - left}V${HEIGHT}Z`;
  });
  const paths = {
    ".measured": bands(seconds, left),
    ".panned": bands(seconds.filter(panned), left),
    ".rules": [0.1, 0.01].map((share) => `M0 ${top(share)}H${span}`).join(""),
    ".moved": bars.join(""),
  };
  const plot = part(timeline, ".plot");
  for (const [selector, d] of Object.entries(paths)) setAttributes(part(plot, selector), { d });
  const found = moves.length ? `Up to ${percent(peak(moves))} of the picture moved, for ${duration(moves.length)} in all` : "Nothing moved";
  const summary = seconds.length ? `${found}. ${percent(seconds.length / span)} of the time was measured.` : "Nothing was measured.";
  setAttributes(plot, { viewBox: `0 0 ${span} ${HEIGHT}`, "aria-label": `The last ${duration(span)}: ${summary}` });
  setTexts(timeline, { ".times :nth-child(1)": `${duration(span)} ago`, ".times :nth-child(2)": `${duration(span / 2)} ago` });

  const length = span / ARROWS;
  const arrows = slots(seconds, length).flatMap(([start, slot]) => {
    const found = heading(slot);
    return found && start + length / 2 >= left ? [{ ...found, place: (start + length / 2 - left) / span }] : [];
  });
  if ((arrows.at(-2)?.place ?? 0) > 1 - 0.9 / ARROWS) arrows.pop(); // the newest has no room yet
  setRows(part(timeline, ".ways"), "arrow", arrows, (arrow, { kind, vx, vy, place }) => {
    setAttributes(arrow, { class: kind });
    arrow.style.left = `${(100 * Math.min(place, 1)).toFixed(2)}%`;
    arrow.style.rotate = `${Math.atan2(vy, vx).toFixed(2)}rad`;
  });
}
