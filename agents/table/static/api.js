// Talking to the table's server. Whatever is safe to ask twice is asked again until it answers.

import { show, toast } from "./dom.js";
import { has, t } from "./texts.js";

export class Refusal extends Error {
  constructor({ code, reason }) {
    super(reason);
    this.code = has(`error.${code}`) ? code : "malformed";
  }
}

const MOMENT = 400; // Milliseconds, after which a request shows that it is under way.
const RETRY = 1000;
const WAITING_FOR = [
  [/^lobby|^games$|rematch|artwork/, "game"],
  [/hint|check|review|advice|strengths|strategy|skill|tries/, "coach"],
  [/advance/, "agent"],
  [/./, "move"],
];

const notices = new Map();

/** Says what is being waited for, or with no text that this wait is over. The newest notice is the one shown. */
function working(reason, text) {
  notices.delete(reason);
  if (text) notices.set(reason, text);
  show(document.getElementById("working"), [...notices.values()].pop()).hidden = !notices.size;
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** One try. After `patience` milliseconds of silence, the connection counts as dead. */
async function once(path, { body, signal, patience }) {
  const asking = new AbortController();
  const giveUp = () => asking.abort();
  const timer = patience && setTimeout(giveUp, patience);
  signal?.addEventListener("abort", giveUp, { signal: asking.signal });
  const sending = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  let response, answer;
  try {
    response = await fetch(`api/${path}`, { ...sending, signal: asking.signal });
    answer = await response.json();
  } catch {
    if (!response || response.ok || response.status > 500) throw new Refusal({ code: "offline" }); // A proxy says so too.
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", giveUp);
  }
  if (!response.ok) throw new Refusal(answer ?? {});
  return answer;
}

/** With a `signal`, it goes on trying through an outage until that is aborted. A refusal then says if it was `repeated`. */
async function request(path, settings) {
  const { signal, quietly } = settings;
  const kind = WAITING_FOR.find(([pattern]) => pattern.test(path))[1];
  const slow = !quietly && setTimeout(() => working(settings, t(`working.${kind}`)), MOMENT);
  try {
    for (let repeated = false; ; repeated = true) {
      try {
        return await once(path, settings);
      } catch (error) {
        if (error.code !== "offline" || !signal || signal.aborted) throw Object.assign(error, { repeated });
        clearTimeout(slow);
        working(settings, t("working.offline"));
        await pause(RETRY);
        if (signal.aborted) throw error;
        // A request that waits for news would not show that the table is back.
        if (await once("games/0", { signal, patience: 5 * RETRY }).catch(({ code }) => code !== "offline"))
          working(settings, null);
      }
    }
  } finally {
    clearTimeout(slow);
    working(settings, null);
  }
}

export const get = (path, settings = {}) => request(path, settings);

export const post = (path, body = {}, settings = {}) => request(path, { ...settings, body });

/** The server's own reasons are in English. */
export const explain = (refusal) => t(`error.${refusal.code}`) + (refusal.message ? ` (${refusal.message})` : "");

/** Runs a request, and shows its refusal if there is one. */
export async function attempt(action, signal) {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!signal?.aborted) toast(explain(error));
  }
}
