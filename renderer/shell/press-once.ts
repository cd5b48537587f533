function swallow(event: Event): void {
  event.preventDefault()
  event.stopPropagation()
}

/**
 * A double click, or Enter held down, counts once. By the second press, something else may be under the pointer or in
 * focus: the next proposal's Reject, Delete where Save was, or a plan that has not been read.
 */
export function pressOnce(): void {
  window.addEventListener('click', (event) => event.detail > 1 && swallow(event), { capture: true })
  window.addEventListener(
    'keydown',
    (event) => {
      if (!event.repeat || event.key !== 'Enter') return
      if (!(event.target instanceof Element && event.target.closest('textarea, .code-editor'))) swallow(event)
    },
    { capture: true },
  )
}
