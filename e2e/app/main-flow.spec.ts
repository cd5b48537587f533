import { test } from './support/app.ts'
import { walkMainFlow } from './support/main-flow.ts'

test('from first launch to a restart', ({ app }) =>
  walkMainFlow(app, {
    startPreset: async () => {
      await app.willChooseFromMenu('New preset…')
      await app.press('Preset')
    },
    chooseProject: async (path) => {
      await app.willChoosePath(path)
      await app.press('Choose a project', app.dialog)
    },
  }))
