// The baseline: a window of the app's size, with one word in it for the probe to time.
const { app, BrowserWindow } = require('electron')

app.on('ready', () => {
  const window = new BrowserWindow({ width: 1280, height: 800 })
  void window.loadURL('data:text/html,<p class="cell-name"><b style="display: block">empty')
})
