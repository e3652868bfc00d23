// Talking to the table's server.

import { show, toast } from "./dom.js";
import { has, language, t } from "./texts.js";

export class Refusal extends Error {
  constructor({ code, reason }) {
    super(reason);
    this.code = has(`error.${code}`) ? code : "malformed";
  }
}

const MOMENT = 400; // Milliseconds, after which a request shows that it is under way.
const RETRY = 2000;
const SILENCE = 30_000; // The server answers sooner even without news, so the connection is dead.
const WAITING_FOR = [[/^lobby|^games$|rematch|artwork/, "game"], [/hint|review|advice|strengths|tries/, "coach"], [/advance/, "agent"], [/./, "move"]];

const notices = new Map();

/** Says what is being waited for, or with no text that this wait is over. */
function working(reason, text) {
  text ? notices.set(reason, text) : notices.delete(reason);
  show(document.getElementById("working"), [...notices.values()][0]).hidden = !notices.size;
}

async function request(path, { quietly, ...settings } = {}) {
  const kind = WAITING_FOR.find(([pattern]) => pattern.test(path))[1];
  const slow = quietly || setTimeout(() => working(settings, t(`working.${kind}`)), MOMENT);
  let response, answer;
  try {
    response = await fetch(`api/${path}`, settings);
    answer = await response.json();
  } catch {
    if (!response || response.ok || response.status > 500) throw new Refusal({ code: "offline" }); // A proxy says so too.
  } finally {
    if (!quietly) clearTimeout(slow);
    working(settings, null);
  }
  if (!response.ok) throw new Refusal(answer ?? {});
  return answer;
}

export const get = request;

export const post = (path, body = {}) =>
  request(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/** Passes on each new version of a shared game. It outlasts a restart of the server, and a phone's sleep. */
export async function follow(id, current, onNews, signal) {
  let asking = new AbortController();
  const interrupt = () => asking.abort();
  signal.addEventListener("abort", interrupt);
  document.addEventListener("visibilitychange", interrupt, { signal }); // A sleeping phone's request may be dead.
  let inTouch = true;
  while (!signal.aborted && current().mover !== null) {
    asking = new AbortController();
    try {
      const next = await get(inTouch ? `games/${id}/next?after=${current().version}` : `games/${id}`, { quietly: true, signal: AbortSignal.any([asking.signal, AbortSignal.timeout(SILENCE)]) });
      inTouch = true;
      working(signal, null);
      if (next.version > current().version) onNews(next);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (asking.signal.aborted) continue;
      if (!["offline", "limit", "storage"].includes(error.code)) {
        toast(explain(error));
        break;
      }
      inTouch = false;
      working(signal, t("working.offline"));
      await new Promise((resolve) => setTimeout(resolve, RETRY));
    }
  }
  working(signal, null);
}

export function explain(refusal) {
  // The server's own reasons are in English.
  const detail = language === "en" && refusal.message ? ` (${refusal.message})` : "";
  return t(`error.${refusal.code}`) + detail;
}

/** Runs a request, and shows its refusal if there is one. */
export async function attempt(action) {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    toast(explain(error));
  }
}

export const boardOf = (game) => import(`./boards/${game.board}/index.js`);
