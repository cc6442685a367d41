// Keeps a form's content in this tab until it has been sent, for Back, a reload, or a sign-in in between.
// A draft belongs to one user and one entry of the history, and to the pages that sending it leads to.
import { controlsIn, entryOf, isChanged, keyOf, noticeOf, putBack } from "./typed.js";

const read = (key) => JSON.parse(sessionStorage.getItem(key));
const write = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));
const without = (entries, names) => Object.fromEntries(Object.entries(entries).filter(([, { name }]) => !names.includes(name)));

const posts = (form) => form?.getAttribute("method") === "post";
// console/unsent.go has the same rule.
const isSecret = (control) => control.type === "password" || /secret|token|password/i.test(control.name);
const fieldsIn = (main) => controlsIn(main).filter((control) => posts(control.form) && !isSecret(control));

// A review, or a form that is shown again, still holds what was typed.
function holds(main, draft) {
  return [...main.querySelectorAll("[name]")].some((control) =>
    Object.values(draft.entries).some(
      ({ name, value, isText }) => value && control.name === name && control.value === value && (isText || control.type === "hidden"),
    ),
  );
}

// inherit returns the last page's entry, if this page goes on with its draft, and the fields that the server has just seen.
function inherit(main) {
  const { user, entry, sent, signedOut } = read("last") ?? {};
  const key = `${user} ${entry}`;
  const draft = user === main.dataset.user && read(key);
  if (!draft) return {};
  const samePage = draft.path === location.pathname;
  if (signedOut) return samePage ? { entry } : {};
  if (!sent) return {};
  if ("refused" in main.dataset || holds(main, draft)) return { entry, sent };
  // It was taken, and must never come back. What was typed in the page's other forms stays.
  write(key, { ...draft, entries: without(draft.entries, sent) });
  return samePage ? { entry } : {};
}

function restore(main, draft, sent) {
  const shown = main.querySelector(".unplaced") || holds(main, draft);
  const unplaced = putBack(without(draft.entries, sent), fieldsIn(main));
  for (const control of fieldsIn(main).filter(isChanged)) control.closest("details")?.setAttribute("open", "");
  if (!shown) main.prepend(...unplaced.map((entry) => noticeOf("You typed this, and the page has no field for it any more:", entry)));
}

function save(main, key) {
  const draft = read(key) ?? { path: location.pathname, entries: {} };
  for (const control of fieldsIn(main)) {
    if (isChanged(control) || keyOf(control) in draft.entries) draft.entries[keyOf(control)] = entryOf(control);
  }
  if (Object.keys(draft.entries).length) write(key, draft);
}

// mark also makes the answer to a post an ordinary page, which Back can load again.
const mark = (entry) => history.replaceState({ entry }, "", location.href);

export function keepDrafts(main) {
  // A page that the browser kept whole would show a form that has since been sent, or another user's.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  const { user } = main.dataset;
  if (!user) {
    write("last", { ...read("last"), signedOut: true });
    if ("posted" in main.dataset) mark(null);
    return;
  }

  const { entry = crypto.randomUUID(), sent: seen = [] } = history.state?.entry ? history.state : inherit(main);
  const key = `${user} ${entry}`;
  const draft = read(key);
  if (draft?.path === location.pathname) restore(main, draft, seen);
  // The browser's own memory of a form does not know whether it was sent.
  for (const form of main.querySelectorAll("form[method=post]")) form.setAttribute("autocomplete", "off");

  // A post that failed stays a post until the user moves on, so that a reload sends it again under the same id.
  let sent = "posted" in main.dataset && main.querySelector("[data-retry]") ? seen : null;
  const moveOn = () => {
    sent = null;
    mark(entry);
  };
  if (sent) addEventListener("click", (event) => event.target.closest("a, button") && moveOn());
  else moveOn();

  const leave = () => {
    save(main, key);
    write("last", { user, entry, sent });
  };
  addEventListener("pagehide", leave);
  addEventListener("submit", ({ target: form }) => {
    sent = main.contains(form) && posts(form) ? [...form.elements].map((control) => control.name) : null;
    if (form.getAttribute("action") !== "/sign-out") return;
    removeEventListener("pagehide", leave);
    sessionStorage.clear();
  });
}
