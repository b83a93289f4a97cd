// Elements are built from nodes and never from markup, so users' text stays text.

/** `el("p.note", { title, onclick }, "text", child)`. Children may be nested lists, or falsy. */
export function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function button(selector, onclick, ...children) {
  return el(`button${selector}`, { type: "button", onclick }, children);
}

export function section(name, title, lead, ...children) {
  const heading = el("h2", { tabindex: -1 }, title);
  return el(
    `section.${name}`,
    { "aria-label": title },
    heading,
    lead && el("p.lead", lead),
    children,
  );
}

/** A labelled list to choose from. `choices` are pairs of a value and its text. */
export function chooser(label, choices, onChoice) {
  const onchange = (event) => onChoice(choices[event.target.selectedIndex][0]);
  const options = choices.map(([, text]) => el("option", text));
  return el("label.field", el("span", label), el("select", { onchange }, options));
}

/** The first few items of a list, and a button for more. */
export function growingList(items, view, few) {
  const first = items.length > few + 1 ? few : items.length;
  const list = el("ul.plain", items.slice(0, first).map(view));
  const label = () => `Show more (${(items.length - list.children.length).toLocaleString("en")})`;
  const more = button(
    ".link.more",
    () => {
      const added = items.slice(list.children.length, list.children.length + 20).map(view);
      list.append(...added);
      added[0].querySelector("button")?.focus();
      if (list.children.length === items.length) more.remove();
      else fill(more, label());
    },
    label(),
  );
  return [list, items.length > first && more];
}

/** Call `draw` once the element has a width, and whenever that changes. */
export function onWidth(element, draw) {
  let last = 0;
  new ResizeObserver(() => {
    if (!element.clientWidth || element.clientWidth === last) return;
    last = element.clientWidth;
    requestAnimationFrame(() => draw(last));
  }).observe(element);
  return element;
}

export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}
