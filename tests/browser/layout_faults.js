// Describes each piece of text that leaves its card, is clipped, is tiny, or lies on other text.
() => {
  const slack = 1;
  const faults = [];
  const boxes = [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data: text, parentElement: parent } = walker.currentNode;
    if (!text.trim() || !parent.checkVisibility()) continue;
    if (parseFloat(getComputedStyle(parent).fontSize) < 9) faults.push(`"${text}" is tiny`);
    const frame = parent.closest("td, th, section, .tiles > div, main").getBoundingClientRect();
    const range = document.createRange();
    range.selectNode(walker.currentNode);
    for (const box of range.getClientRects()) {
      if (box.left < frame.left - slack || box.right > frame.right + slack) faults.push(`"${text}" sticks out`);
      for (const [other, otherText] of boxes) {
        const across = Math.min(box.right, other.right) - Math.max(box.left, other.left);
        const down = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
        if (across > slack && down > slack) faults.push(`"${text}" lies on "${otherText}"`);
      }
      boxes.push([box, text]);
    }
  }
  return faults;
}
