import { part, setAttributes, setRows, setTexts } from "./dom.js";

const SECONDS = 10;
/** A trace is broken where no frame had samples for longer than this. */
const LONGEST_STEP = 1.5;

/**
 * Draws each feature in a lane of its own. They share a scale, which grows to fit but never shrinks to the noise.
 * @param {HTMLElement} panel
 * @param {import("./types.js").Features[]} frames oldest first
 * @param {number} now
 * @param {boolean} paper whether they are the paper model's, whose numbers are far smaller
 */
export function drawFeatures(panel, frames, now, paper) {
  const shown = frames.filter(({ time }) => time > now - SECONDS);
  const scale = Math.max(paper ? 0.01 : 0.25, ...shown.flatMap(({ means }) => means.map(Math.abs)));
  const digits = paper ? 3 : 2;
  const last = shown.at(-1);
  setRows(part(panel, ".lanes"), "lane", frames.at(-1)?.means ?? [], (lane, _, feature) => {
    const trace = shown.map(({ time, means }, i) => {
      const pen = i > 0 && time - shown[i - 1].time < LONGEST_STEP ? "L" : "M";
      return `${pen}${(time - now).toFixed(2)} ${(-means[feature] / scale).toFixed(2)}h0`;
    });
    setAttributes(part(lane, "svg"), { viewBox: `${-SECONDS} -1.1 ${SECONDS} 2.2` });
    setAttributes(part(lane, ".trace"), { d: trace.join("") });
    const value = last && now - last.time < LONGEST_STEP ? last.means[feature].toFixed(digits) : "–";
    setTexts(lane, { ".name": `y${feature + 1}`, ".value": value });
  });
  const axes = `in the last ${SECONDS} s, on a scale of ±${scale.toFixed(digits)}`;
  setTexts(panel, { ".note": `What classifiers get: each feature's mean over a frame's samples, ${axes}.` });
}
