// What Browser.Look runs in a page.

async function faults(audited) {
  const found = squeezed().map((text) => `text is squeezed to a few letters a line: ${text}`);
  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) found.push("the page scrolls sideways");
  if (!audited) return found;
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
  for (const { id, nodes } of violations) {
    for (const node of nodes.filter((node) => ["serious", "critical"].includes(node.impact))) {
      found.push(`${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`);
    }
  }
  return found;
}

function squeezed() {
  const found = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode;
    const style = getComputedStyle(parentElement);
    // What is clipped away is only for screen readers.
    if (!parentElement.checkVisibility() || style.clipPath !== "none") continue;
    range.selectNode(texts.currentNode);
    const typedBreaks = style.whiteSpaceCollapse === "collapse" ? 0 : data.split("\n").length - 1;
    const lines = new Set([...range.getClientRects()].map((box) => box.top)).size - typedBreaks;
    const text = data.trim().replace(/\s+/g, " ");
    if (lines >= 3 && text.length / lines < 6) found.push(text.slice(0, 60));
  }
  return found;
}
