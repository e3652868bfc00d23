// Talking to the table's server.

import { toast } from "./dom.js";
import { has, language, t } from "./texts.js";

export class Refusal extends Error {
  constructor({ code, reason }) {
    super(reason);
    this.code = has(`error.${code}`) ? code : "malformed";
  }
}

async function request(path, settings) {
  let response;
  try {
    response = await fetch(`api/${path}`, settings);
  } catch {
    throw new Refusal({ code: "offline" });
  }
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Refusal(answer);
  return answer;
}

export const get = (path) => request(path);

export const post = (path, body = {}) =>
  request(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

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
