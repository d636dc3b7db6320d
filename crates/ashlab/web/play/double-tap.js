// A button often gives way to another, or acts for the next player, before the second tap of a double tap arrives.

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PIXELS = 24;

/**
 * Drops a click that repeats one on a button or a link in `root`, whatever is now in its place. A button that is meant
 * to be pressed quickly is inside an element of the class `repeatable`.
 * @param {HTMLElement} root
 */
export function ignoreDoubleTaps(root) {
  /** @type {{ event: MouseEvent, target: EventTarget | null } | null} */
  let last = null;
  const onClick = (/** @type {MouseEvent} */ event) => {
    const target = /** @type {Element} */ (event.target);
    const isByKey = event.detail === 0;
    if (last && event.timeStamp - last.event.timeStamp < DOUBLE_TAP_MS) {
      const distance = Math.hypot(event.clientX - last.event.clientX, event.clientY - last.event.clientY);
      if (isByKey ? target === last.target : distance < DOUBLE_TAP_PIXELS) {
        event.preventDefault();
        event.stopPropagation();
        // A key that is held down acts once.
        if (isByKey) last.event = event;
        return;
      }
    }
    const isGuarded = root.contains(target) && target.closest("button, a") && !target.closest(".repeatable");
    last = isGuarded ? { event, target } : null;
  };
  document.addEventListener("click", onClick, { capture: true });
}

/**
 * Runs a button's action, unless it is running already. The button keeps the focus, which a disabled one would lose.
 * @param {HTMLElement} control
 * @param {() => Promise<unknown>} action
 */
export async function whileBusy(control, action) {
  if (control.hasAttribute("aria-disabled")) return;
  control.setAttribute("aria-disabled", "true");
  try {
    await action();
  } finally {
    control.removeAttribute("aria-disabled");
  }
}
