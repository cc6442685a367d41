// Keeps a page current. Everything else works without this script.
"use strict";

const main = document.querySelector("main");
const offline = document.getElementById("offline");
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

// A region is replaced when its key changes or, if it has none, its content.
const keyOf = (region) => region.dataset.live || region.innerHTML;
const keys = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region.id, keyOf(region)]));

function update(page) {
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const region = document.getElementById(fresh.id);
    if (!region || keys.get(fresh.id) === keyOf(fresh)) continue;
    keys.set(fresh.id, keyOf(fresh));
    const focused = region.contains(document.activeElement) ? document.activeElement : null;
    const typed = [...region.querySelectorAll("textarea, input[type=text]")].filter((control) => control.value);
    region.replaceChildren(...fresh.childNodes);
    typed.forEach((control) => keep(control, region));
    if (focused) refocus(focused, region);
  }
}

// keep carries typed text into the new form, or shows it if there is no place for it any more.
function keep(control, region) {
  const successor = document.getElementById(control.id);
  if (successor) {
    successor.value = control.value;
    return;
  }
  const notice = document.createElement("label");
  notice.className = "notice warn";
  control.readOnly = true;
  notice.append("It moved on while you were typing. This was not sent:", control);
  region.append(notice);
}

// A button never gets the focus back, since it may now mean something else.
function refocus(old, region) {
  const same = (other) => (old.id ? other.id === old.id : old.href && other.href === old.href);
  [...region.querySelectorAll("a, input, textarea")].find(same)?.focus({ preventScroll: true });
}

// A browser has six connections to a host, so a tab that is long out of sight gives its own back.
let hiddenAt = Date.now();
document.addEventListener("visibilitychange", () => (hiddenAt = Date.now()));
async function inSight() {
  if (document.hidden && Date.now() - hiddenAt > 60_000) {
    await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
  }
}

function warn(text) {
  if (offline.textContent !== text) offline.textContent = text;
  offline.hidden = !text;
}

async function follow() {
  for (let next = main.dataset, url = next.follow; url; ) {
    await pause(Math.max(50, Number(next.pause)));
    await inSight();
    try {
      const answer = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(45_000) });
      if (answer.type === "opaqueredirect") return warn("You are signed out, and this page is out of date. Reload it to sign in.");
      if (!answer.ok) throw new Error(answer.statusText);
      const page = new DOMParser().parseFromString(await answer.text(), "text/html");
      next = page.querySelector("main").dataset;
      url = next.follow;
      update(page);
      warn("");
    } catch {
      await pause(1000);
      warn("Sluice is not answering, so this page may be out of date. Trying again.");
      // The next answer should come at once, and not at the next change.
      url = url.replace(/[?&]after=.*/, "");
    }
  }
}

follow();
