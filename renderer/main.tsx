import './styles/tokens.css'
import './styles/base.css'
import './styles/controls.css'
import './styles/display.css'
import { createRoot } from 'react-dom/client'
import { loadDrafts } from './data/drafts.ts'
import { preloadLibrary } from './data/library.ts'
import { App } from './shell/App.tsx'
import { keepFocus } from './shell/keep-focus.ts'
import { pressOnce } from './shell/press-once.ts'
import { listenForActions } from './shell/actions.ts'

preloadLibrary()
listenForActions()
keepFocus()
pressOnce()
await loadDrafts()

const root = document.getElementById('root')
if (root) createRoot(root).render(<App />)
