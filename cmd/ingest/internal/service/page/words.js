const WAYS = ["right", "down and right", "down", "down and left", "left", "up and left", "up", "up and right"];

/**
 * Names the nearest of eight directions.
 * @param {number} vx rightward
 * @param {number} vy downward
 */
export function way(vx, vy) {
  return WAYS[(Math.round((4 * Math.atan2(vy, vx)) / Math.PI) + 8) % 8];
}

/**
 * Gives whole units, rounded down but never to 0.
 * @param {number} seconds
 */
export function duration(seconds) {
  if (seconds < 60) return `${Math.max(1, Math.floor(seconds))} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

/** @param {number} seconds */
export function delay(seconds) {
  return seconds < 1 ? `${Math.round(1000 * seconds)} ms` : duration(seconds);
}

/** @param {number} share from 0 to 1 */
export function percent(share) {
  return `${(100 * share).toFixed(share < 0.0095 ? 1 : 0)}%`;
}

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/**
 * Gives the time of day, after the date unless that is today's.
 * @param {Date} date
 */
export function clock(date) {
  return (date.toDateString() === new Date().toDateString() ? "" : `${DAY.format(date)}, `) + TIME.format(date);
}
