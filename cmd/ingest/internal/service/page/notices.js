// The header, which stays in sight and says what is wrong for as long as it is.

import { Refusal } from "./api.js";
import { cardID, isUp } from "./card.js";
import { part, setAttributes, setRows, setTexts } from "./dom.js";
import { clock } from "./words.js";

/** @typedef {{title: string, advice: string, reason?: string, mild?: boolean}} Notice */

/** @type {Date | null} */
let answered = null;

/**
 * @param {string} summary
 * @param {"" | "good" | "wary" | "bad"} mood
 * @param {Notice[]} notices
 * @param {string[]} links to the cameras that are not up. The summary leads to each in turn.
 */
function show(summary, mood, notices, links = []) {
  const trouble = notices[0]?.title ?? (mood === "wary" ? summary : "");
  setTexts(document, { "#summary": summary, title: `${trouble && `${trouble} – `}Kinesix cameras` });
  const link = setAttributes(part(document, "#summary"), { class: mood });
  if (links.length) setAttributes(link, { href: links[(links.indexOf(location.hash) + 1) % links.length] });
  else link.removeAttribute("href");
  setRows(part(document, "#notices"), "notice", notices, (row, { title, advice, reason = "", mild = false }) => {
    row.classList.toggle("mild", mild);
    setTexts(row, { strong: `${title}.`, span: advice, samp: reason });
  });
}

/** @param {import("./types.js").Health} health */
export function showHealth({ broker, store_error, reload_error, cameras }) {
  answered = new Date();
  /** @type {Notice[]} */
  const notices = [];
  const failing = !broker || Boolean(store_error);
  if (failing) notices.push({ title: "Frames are not being stored", advice: "", reason: store_error ?? "the broker is away" });
  if (reload_error) {
    const advice = "The cameras, masks and regions are as they were. Correct the file and reload it.";
    notices.push({ title: "The last reload was refused", advice, reason: reload_error, mild: true });
  }
  const links = cameras.filter((status) => !isUp(status)).map((status) => `#${cardID(status)}`);
  const up = cameras.length - links.length;
  const summary = cameras.length ? `${up} of ${cameras.length} ${cameras.length > 1 ? "cameras" : "camera"} up` : "No cameras";
  show(summary, failing ? "bad" : reload_error || links.length ? "wary" : "good", notices, links);
}

/** @param {unknown} error why the service's health could not be had */
export function showFailure(error) {
  const stale = answered ? `Nothing here is newer than ${clock(answered)}.` : "";
  if (!(error instanceof Refusal)) {
    show("Not connected", "bad", [{ title: "The service does not answer", advice: `${stale} The page keeps trying.` }]);
  } else if (error.status === 401) {
    const advice = `${stale} Reload the page to sign in.`;
    show("Not signed in", "bad", [{ title: "This browser is not signed in", advice, reason: error.message }]);
  } else {
    show("Not connected", "bad", [{ title: `The service answers with error ${error.status}`, advice: stale, reason: error.message }]);
  }
}

export function showLoading() {
  show("Loading", "", []);
}
