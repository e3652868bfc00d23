// Hearing of each change to a game, by long polling. It outlasts a restart of the server, and a phone's sleep.

import { get, pause, Refusal } from "./api.js";
import { recalled, remember } from "./memory.js";

const SILENCE = 25_000; // Milliseconds. The server answers sooner even without news, so the connection is dead.
const BETWEEN_LOOKS = 1500;
const LISTENER = "listening tab";
const THIS_TAB = Math.random();

/**
 * Passes on each new version of the `current()` game, and at last any refusal that will not pass.
 *
 * A browser keeps six connections to a host. So only the tab that was last used holds one open, and others look now and then.
 */
export async function follow(current, { onNews, onRefusal }, signal) {
  let asking = new AbortController();
  const listens = () => [THIS_TAB, null].includes(recalled(LISTENER));
  const askAgain = () => asking.abort();
  const claim = () => listens() || remember(LISTENER, THIS_TAB);
  remember(LISTENER, THIS_TAB);
  signal.addEventListener("abort", askAgain);
  for (const event of ["focus", "pointerdown", "keydown"]) addEventListener(event, claim, { signal });
  addEventListener("storage", ({ key }) => key === LISTENER && askAgain(), { signal });
  addEventListener("online", askAgain, { signal });
  document.addEventListener("visibilitychange", askAgain, { signal }); // A sleeping phone's request may be dead.

  while (!signal.aborted) {
    asking = new AbortController();
    const { id, version } = current();
    const waits = listens() && !document.hidden;
    try {
      if (!waits) await pause(BETWEEN_LOOKS);
      if (document.hidden || asking.signal.aborted) continue;
      const path = waits ? `games/${id}/next?after=${version}` : `games/${id}`;
      onNews(await get(path, { quietly: true, signal: asking.signal, patience: SILENCE }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (asking.signal.aborted) continue;
      if (!["limit", "storage"].includes(error.code)) return onRefusal(error);
      await pause(BETWEEN_LOOKS);
    }
  }
}
