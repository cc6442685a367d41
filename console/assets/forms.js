// Shows the chosen account's currency beside each amount that has no currency field of its own.
"use strict";

for (const form of document.querySelectorAll("form.starter")) {
  const account = form.querySelector("option[data-currency]")?.parentElement;
  for (const amount of account ? form.querySelectorAll("input[inputmode=decimal]") : []) {
    if (form.elements[amount.name.replace(/value$/, "currency")]) continue;
    const unit = Object.assign(document.createElement("b"), { className: "unit", id: amount.id + "-unit" });
    const show = () => (unit.textContent = account.selectedOptions[0]?.dataset.currency ?? "");
    amount.after(unit);
    amount.setAttribute("aria-describedby", unit.id + " " + amount.getAttribute("aria-describedby"));
    account.addEventListener("change", show);
    addEventListener("pageshow", show);
    show();
  }
}
