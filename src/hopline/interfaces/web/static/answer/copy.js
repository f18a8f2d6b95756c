// A button that copies a text.

import { announce, button, h } from "../dom.js";

const COPIED_MS = 1600;

export function copyButton(label, text) {
  const element = button("", label, async () => {
    element.style.minWidth = `${element.offsetWidth}px`;
    element.textContent = (await copy(text())) ? "Copied" : "Couldn't copy";
    announce(element.textContent);
    setTimeout(() => (element.textContent = label), COPIED_MS);
  });
  return element;
}

async function copy(text) {
  if (navigator.clipboard)
    return navigator.clipboard.writeText(text).then(
      () => true,
      () => false,
    );
  // A page that is served over plain HTTP from another machine has no clipboard API.
  const area = document.body.appendChild(h("textarea.unseen", text));
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  return copied;
}
