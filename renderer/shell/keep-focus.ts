/** An element and its ancestors, nearest first, as far as its dialog or screen. */
function trailOf(element: HTMLElement | null): HTMLElement[] {
  return element?.parentElement?.closest('dialog, main') ? [element, ...trailOf(element.parentElement)] : []
}

function focus(element: HTMLElement): void {
  if (element.tabIndex < 0 && !element.hasAttribute('tabindex')) {
    element.tabIndex = -1
    element.addEventListener('blur', () => element.removeAttribute('tabindex'), { once: true })
  }
  element.focus({ preventScroll: true })
}

/**
 * A button often goes away with the work it did. Focus then moves to what held it, or to the screen's title:
 * never to another button, which a second Enter would press.
 */
export function keepFocus(): void {
  let last: HTMLElement | undefined
  let inPage: HTMLElement[] = []
  let inDialog: HTMLElement[] = []

  document.addEventListener('focusin', ({ target }) => {
    if (!(target instanceof HTMLElement)) return
    last = target
    if (target.closest('dialog')) inDialog = trailOf(target)
    else inPage = trailOf(target)
  })

  new MutationObserver(() => {
    if (!last || last.isConnected || document.activeElement !== document.body) return
    const nearest = [...inDialog, ...inPage].find((each) => each.isConnected && !each.matches(':disabled'))
    const next = nearest ?? document.querySelector<HTMLElement>('main h1')
    if (next) focus(next)
  }).observe(document.body, { childList: true, subtree: true })
}
