// Reads what a person has typed, ticked and chosen, and puts it back.

const isTick = (control) => control.type === "checkbox" || control.type === "radio";

export const keyOf = (control) => `${control.name} ${isTick(control) ? control.value : control.id}`;

export const controlsIn = (root) =>
  [...root.querySelectorAll("input, select, textarea")].filter((control) => !["hidden", "file", "submit"].includes(control.type));

export function isChanged(control) {
  if (isTick(control)) return control.checked !== control.defaultChecked;
  if (!control.options) return control.value !== control.defaultValue;
  return control.selectedIndex !== Math.max(0, [...control.options].findIndex((option) => option.defaultSelected));
}

export function entryOf(control) {
  const { name, value, checked } = control;
  const isText = !isTick(control) && !control.options;
  return { name, value, checked, isText, label: control.labels[0]?.textContent.trim() ?? "" };
}

// putBack returns the texts that have no field any more.
export function putBack(entries, controls) {
  const byKey = new Map(controls.map((control) => [keyOf(control), control]));
  const unplaced = [];
  for (const [key, entry] of Object.entries(entries)) {
    const control = byKey.get(key);
    if (!control) {
      if (entry.isText && entry.value) unplaced.push(entry);
    } else if (isTick(control)) {
      control.checked = entry.checked;
    } else {
      control.value = entry.value;
    }
  }
  return unplaced;
}

export function noticeOf(why, { label, value }) {
  const notice = Object.assign(document.createElement("label"), { className: "notice warn" });
  notice.append(`${why} ${label}`, Object.assign(document.createElement("textarea"), { defaultValue: value, readOnly: true }));
  return notice;
}
