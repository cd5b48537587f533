// Loaded before the main script of both the app and the empty window. It prints when the first row was painted.
const { app } = require('electron')

app.on('session-created', (session) =>
  session.registerPreloadScript({ type: 'frame', filePath: require.resolve('./page-probe.cjs') }),
)
app.on('web-contents-created', (_, contents) =>
  contents.ipc.on('painted', (_event, painted) => console.log(`painted ${JSON.stringify(painted)}`)),
)
