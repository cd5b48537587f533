const { ipcRenderer } = require('electron')

// Element Timing reports when the frame that holds an element reached the screen.
new MutationObserver((_, observer) => {
  const name = document.querySelector('.cell-name > b')
  name?.setAttribute('elementtiming', 'first-row')
  if (name) observer.disconnect()
}).observe(document, { childList: true, subtree: true })

new PerformanceObserver((entries) => {
  const at = performance.timeOrigin + entries.getEntries()[0].startTime
  const names = Array.from(document.querySelectorAll('.cell-name > b'), (name) => name.textContent)
  ipcRenderer.send('painted', { at, names })
}).observe({ type: 'element' })
