/** A control that is disabled or removed takes the focus with it. Puts that on `element`, unless it has gone elsewhere. */
export function recoverFocus(element: Element | null): void {
  if (document.activeElement === document.body && element instanceof HTMLElement)
    element.focus({ preventScroll: true });
}
