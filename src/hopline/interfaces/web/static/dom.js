// Builds elements. A string only ever becomes a text node, so graph text can't be read as markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("button.quiet", {onclick}, "Close")`. Children may be nested in arrays, and empty ones are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return filled(document.createElement(tag || "div"), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return filled(document.createElementNS(SVG, tag), classes, rest);
}

export function button(selector, label, onclick, attributes = {}) {
  return h(`button${selector}`, { type: "button", onclick, ...attributes }, label);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

/** Fills a list with its first few items, and gives it with a button that adds the rest. */
export function someOf(list, items, first, view) {
  const rest = items.slice(first);
  const more = button(".more", `Show ${rest.length.toLocaleString("en")} more`, () => {
    list.append(...rest.map(view));
    list.children[first].querySelector("button")?.focus();
    more.remove();
  });
  return [fill(list, items.slice(0, first).map(view)), rest.length > 0 && more];
}

/** For a screen reader. */
export function announce(text) {
  document.getElementById("announcer").textContent = text;
}

function filled(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

function present(children) {
  return children.flat(Infinity).filter((child) => child !== false && child != null && child !== "");
}
