import { setRows, setTexts } from "./dom.js";
import { oneWay } from "./motion.js";
import { clock, duration, way } from "./words.js";

const MOST_ROWS = 50;

/**
 * Lists a camera's events: those that are going on, with the whole picture's first, and then the latest to have ended.
 * @param {HTMLElement} list
 * @param {import("./types.js").Event[]} events oldest first
 * @param {boolean} watching whether frames are known to be coming. If not, no event is said to be going on.
 */
export function drawEvents(list, events, watching) {
  const open = events.filter(({ type }) => type === "start").sort((a, b) => Number(!b.region) - Number(!a.region));
  const ended = events.filter(({ type }) => type === "end").reverse();
  setRows(list, "event", [...open, ...ended].slice(0, MOST_ROWS), (row, event) => {
    const over = event.type === "end"; // until then, its figures are only those of its first moment
    row.classList.toggle("open", !over && watching);
    setTexts(row, {
      ".when": clock(new Date(event.wall)),
      ".where": event.region || "Whole picture",
      ".way": !over ? "" : oneWay(event) ? way(event.vx, event.vy) : "several ways",
      ".length": over ? duration(event.end - event.start) : watching ? "now" : "?",
    });
  });
}
