// What a run of seconds says about motion, in numbers and in words.

import { duration, percent, way } from "./words.js";

/** @typedef {import("./types.js").Second} Second */

/** Below this share of the picture, a second is quiet. */
const LEAST_MOVING = 0.0005;
/** A background that is slower than this, in shorter sides a second, stands still. */
const LEAST_PAN = 0.05;
/** With less of their speed left in their mean velocity, things have no one direction. */
const LEAST_AGREEMENT = 0.3;
/** How long a second's measurements count as the present, from its beginning. */
const PRESENT_SECONDS = 2.5;

/** @param {Second} second */
export function moved(second) {
  return (second.moving ?? 0) >= LEAST_MOVING;
}

/** @param {Second} second */
export function panned(second) {
  return Math.hypot(second.pan_x ?? 0, second.pan_y ?? 0) >= LEAST_PAN;
}

/**
 * Says whether a mean velocity is a direction, and not just what is left of motions that cancel.
 * @param {{vx: number, vy: number, speed: number}} motion
 */
export function oneWay({ vx, vy, speed }) {
  return Math.hypot(vx, vy) > LEAST_AGREEMENT * speed;
}

/**
 * Returns which way things went or, if none moved, the whole view. In quiet seconds it is null.
 * @param {Second[]} seconds
 * @returns {{kind: "moved" | "mixed" | "panned", vx: number, vy: number} | null}
 */
export function heading(seconds) {
  /** @type {(some: Second[], key: keyof Second) => number} */
  const sum = (some, key) => some.reduce((total, second) => total + (second[key] ?? 0), 0);
  const [moves, pans] = [seconds.filter(moved), seconds.filter(panned)];
  if (moves.length) {
    const [vx, vy] = [sum(moves, "vx"), sum(moves, "vy")];
    return { kind: oneWay({ vx, vy, speed: sum(moves, "speed") }) ? "moved" : "mixed", vx, vy };
  }
  return pans.length ? { kind: "panned", vx: sum(pans, "pan_x"), vy: sum(pans, "pan_y") } : null;
}

/** @param {Second[]} seconds */
function headingInWords(seconds) {
  const found = heading(seconds);
  return !found || found.kind === "mixed" ? "several ways" : way(found.vx, found.vy);
}

/**
 * Says what is happening now. Quiet reaches back only as far as every second was measured.
 * @param {Second[]} seconds oldest first
 * @param {number} now
 * @param {number} step the seconds between the camera's frames
 * @returns {[kind: "moving" | "quiet" | "unmeasured", text: string]}
 */
export function activity(seconds, now, step) {
  const present = seconds.slice(-2).filter((second) => second.time > now - PRESENT_SECONDS - step);
  if (!present.length) return ["unmeasured", "Nothing is being measured"];
  if (present.some(moved)) {
    const share = Math.max(...present.map((second) => second.moving ?? 0));
    return ["moving", `Moving ${headingInWords(present)}, ${percent(share)} of the picture`];
  }
  if (present.some(panned)) return ["moving", `The whole view is moving ${headingInWords(present)}`];

  let first = seconds.length - 1;
  const joined = () => first > 0 && seconds[first].time - seconds[first - 1].time <= Math.max(1, Math.round(step + 0.4));
  while (joined() && !moved(seconds[first - 1]) && !panned(seconds[first - 1])) first--;
  const quiet = duration(now - seconds[first].time);
  if (!joined()) return ["quiet", `Quiet for at least ${quiet}`];
  return ["quiet", `Quiet for ${quiet}, after moving ${headingInWords(seconds.slice(Math.max(0, first - 3), first))}`];
}
