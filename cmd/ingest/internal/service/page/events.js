import { part, setAttributes, setRows, setTexts } from "./dom.js";
import { clock, duration, way } from "./words.js";

/**
 * Lists a camera's events, newest first.
 * @param {HTMLElement} list
 * @param {import("./types.js").Event[]} events oldest first
 * @param {boolean} watching whether frames are known to be coming. If not, no event is said to be going on.
 */
export function drawEvents(list, events, watching) {
  setRows(list, "event", [...events].reverse(), (row, event) => {
    const open = event.type === "start";
    row.classList.toggle("open", open && watching);
    setAttributes(part(row, "time"), { datetime: event.wall });
    setTexts(row, {
      time: clock(new Date(event.wall)),
      ".where": event.region || "Whole picture",
      ".way": event.vx || event.vy ? way(event.vx, event.vy) : "",
      ".length": open && watching ? "now" : duration(event.end - event.start) + (open ? "+" : ""),
    });
  });
}
