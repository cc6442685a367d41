// Keeps a page current, and leaves alone what its reader is doing.
import { controlsIn, entryOf, isChanged, keyOf, noticeOf, putBack } from "./typed.js";

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const next = (target, event) => new Promise((resume) => target.addEventListener(event, resume, { once: true }));

// A region is replaced when its key changes or, if it has none, its content.
const versionOf = (region) => region.dataset.live || region.innerHTML;
const versions = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region.id, versionOf(region)]));

function update(page) {
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const region = document.getElementById(fresh.id);
    if (!region || versions.get(fresh.id) === versionOf(fresh)) continue;
    versions.set(fresh.id, versionOf(fresh));
    replace(region, fresh);
  }
}

// A count in a summary may change while it is open.
const titleOf = (details) => details.id || details.querySelector("summary")?.textContent.replace(/[\d,]+/g, "");

function replace(region, fresh) {
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  // On the answer to a post, even the text that the page came with was typed.
  const posted = region.closest("[data-posted]");
  const isTyped = (control) => !control.readOnly && (isChanged(control) || (posted && entryOf(control).isText && control.value));
  const typed = Object.fromEntries(controlsIn(region).filter(isTyped).map((control) => [keyOf(control), entryOf(control)]));
  const opened = new Map([...region.querySelectorAll("details")].map((details) => [titleOf(details), details.open]));

  region.replaceChildren(...fresh.childNodes);
  for (const details of region.querySelectorAll("details")) details.open = opened.get(titleOf(details)) ?? details.open;
  region.after(...putBack(typed, controlsIn(region)).map((entry) => noticeOf("It moved on while you were typing. This was not sent:", entry)));
  if (focused) refocus(focused, region);
}

// A button never gets the focus back, since it may now mean something else.
function refocus(old, region) {
  const nameOf = (e) => e.tagName + (e.matches("summary") ? titleOf(e.parentElement) : (e.href ?? keyOf(e)));
  const successor = [...region.querySelectorAll("a, summary"), ...controlsIn(region)].find((other) => nameOf(other) === nameOf(old));
  successor?.focus({ preventScroll: true });
  if (typeof old.selectionStart === "number") successor?.setSelectionRange(old.selectionStart, old.selectionEnd);
}

// A browser has six connections to a host, so a tab that is long out of sight gives its own back.
let hiddenAt = Date.now();
document.addEventListener("visibilitychange", () => (hiddenAt = Date.now()));
async function inSight() {
  if (document.hidden && Date.now() - hiddenAt > 60_000) await next(document, "visibilitychange");
}

function warn(text, ...more) {
  const offline = document.getElementById("offline");
  if (offline.textContent !== text) offline.replaceChildren(text, ...more);
  offline.hidden = !text;
}

function askToSignIn() {
  const href = `/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`;
  const link = Object.assign(document.createElement("a"), { href, textContent: "Sign in again" });
  warn("Your sign-in has ended, and this page is out of date. What you typed is kept. ", link);
}

export async function follow(main) {
  for (let state = main.dataset, url = state.follow; url; ) {
    await pause(Math.max(50, Number(state.pause)));
    await inSight();
    try {
      const answer = await fetch(url, { headers: { "Sluice-Follow": "1" }, signal: AbortSignal.timeout(45_000) });
      const page = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
      if (page.dataset.user !== main.dataset.user) {
        askToSignIn();
        // The user may do that in another tab.
        await next(window, "focus");
        continue;
      }
      if (!answer.ok) throw new Error(answer.statusText);
      state = page.dataset;
      url = state.follow;
      update(page);
      warn("");
    } catch {
      await pause(1000);
      warn("Sluice is not answering, so this page may be out of date. Trying again.");
      // The next answer should come at once, and not at the next change.
      url = url?.replace(/[?&]after=.*/, "");
    }
  }
}
