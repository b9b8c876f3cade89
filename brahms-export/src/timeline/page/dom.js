// Elements, times and searching. Text reaches the page only as text nodes.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {Child[]} children
 */
function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

/**
 * A disclosure whose content is made only when it is opened.
 * @param {HTMLElement} summary
 * @param {() => Child[]} content
 * @param {boolean} isOpen
 */
function disclosure(summary, content, isOpen) {
  const details = element("details", "", summary);
  const fill = () => {
    if (details.open && details.children.length === 1) details.append(element("div", "", ...content()));
  };
  details.open = isOpen;
  fill();
  details.addEventListener("toggle", fill);
  return details;
}

/**
 * The first items of a list, and a button for more.
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {(item: T) => Child} show
 * @param {number} most
 */
function someOf(parent, items, show, most = 200) {
  const wrapper = element("div", "", parent);
  let shown = 0;
  const more = button("link more", () => extend());
  const extend = () => {
    for (const child of items.slice(shown, (shown += most)).map(show)) if (child) parent.append(child);
    more.textContent = `Show more (${grouped(items.length - shown)} left)`;
    more.hidden = shown >= items.length;
  };
  extend();
  wrapper.append(more);
  return wrapper;
}

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function input(id) {
  return /** @type {HTMLInputElement} */ (part(id));
}

/** @type {PageData} */
const page = JSON.parse(part("data").textContent ?? "");

const DAY = 86400;

/**
 * @param {number} time Seconds from the start.
 * @param {boolean} withSeconds
 */
function timeOfDay(time, withSeconds = true) {
  const total = Math.floor(time) + page.start;
  const fields = [(total % DAY) / 3600, (total % 3600) / 60, total % 60].slice(0, withSeconds ? 3 : 2);
  const clock = fields.map((field) => String(Math.floor(field)).padStart(2, "0")).join(":");
  return total < DAY ? clock : `day ${Math.floor(total / DAY) + 1} ${clock}`;
}

/** @param {number} number */
function grouped(number) {
  return number.toLocaleString("en");
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

/**
 * The first index at which a test is true, given that it stays true from there on.
 * @param {number} length
 * @param {(index: number) => boolean} test
 */
function firstWhere(length, test, low = 0) {
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * @template Key, Value
 * @param {Map<Key, Value[]>} lists
 * @param {Key} key
 * @param {Value} value
 */
function addTo(lists, key, value) {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
