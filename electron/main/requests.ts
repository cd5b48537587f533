import { isAbsolute } from 'node:path'
import { dialog, ipcMain, shell, type BrowserWindow } from 'electron'
import { z } from 'zod'
import { REQUEST_CHANNEL, type Appearance, type Draft, type RequestName, type Requests } from '#shared/ipc.ts'
import { KEY_VENDORS } from '#shared/model/vendors.ts'
import type { CoreProcess } from './core-process.ts'
import { Keychain } from './keychain.ts'
import { popupMenu } from './menus.ts'
import { isOwnFile } from './security.ts'
import { StoredValue } from './stored-value.ts'

const schemas: { [Name in RequestName]: z.ZodType<Requests[Name]['input']> } = {
  call: z.strictObject({
    id: z.string(),
    name: z.string(),
    input: z.unknown(),
    known: z.string().optional(),
  }),
  outdated: z.array(z.string()),
  cancel: z.string(),
  watchSkill: z.string().nullable(),
  setAppearance: z.strictObject({
    language: z.enum(['en', 'zh-CN']),
    theme: z.enum(['system', 'light', 'dark']),
  }),
  chooseFolder: z.strictObject({ title: z.string() }),
  chooseArchive: z.strictObject({ title: z.string() }),
  chooseDestination: z.strictObject({
    title: z.string(),
    name: z.string(),
    extension: z.enum(['skill', 'zip']).nullable(),
  }),
  popupMenu: z.strictObject({
    labels: z.array(z.string().nullable()),
    at: z.strictObject({ x: z.number(), y: z.number() }).optional(),
  }),
  reveal: z.string().refine(isAbsolute),
  openLink: z.url({ protocol: /^https?$/ }),
  readKeyStates: z.null(),
  keepKey: z.strictObject({ vendor: z.enum(KEY_VENDORS), key: z.string().min(1).nullable() }),
  readDrafts: z.null(),
  keepDraft: z.strictObject({
    key: z.string(),
    draft: z.strictObject({ base: z.string().nullable(), text: z.string() }).nullable(),
  }),
}

type Handlers = {
  [Name in RequestName]: (
    input: Requests[Name]['input'],
  ) => Requests[Name]['result'] | Promise<Requests[Name]['result']>
}

const isRequestName = (name: unknown): name is RequestName =>
  typeof name === 'string' && Object.hasOwn(schemas, name)

const dispatch = <Name extends RequestName>(handlers: Handlers, name: Name, input: unknown) =>
  handlers[name](schemas[name].parse(input))

/** The one door from the window: it checks who is asking and what they sent. */
export function answerRequests(
  window: BrowserWindow,
  core: CoreProcess,
  setAppearance: (appearance: Appearance) => void,
): void {
  const drafts = new StoredValue<Record<string, Draft>>('drafts', {})
  const keychain = new Keychain()
  const shareKeys = () => core.send({ kind: 'keys', keys: keychain.open() })
  shareKeys()
  const handlers: Handlers = {
    call: (call) => core.call(call),
    outdated: (calls) => core.outdated(calls),
    cancel: (id) => core.send({ kind: 'cancel', id }),
    watchSkill: (skill) => core.send({ kind: 'focus', skill }),
    setAppearance,
    chooseFolder: async ({ title }) => {
      const { filePaths } = await dialog.showOpenDialog(window, {
        title,
        properties: ['openDirectory', 'showHiddenFiles'],
      })
      return filePaths[0] ?? null
    },
    chooseArchive: async ({ title }) => {
      const filters = [{ name: '.zip, .skill', extensions: ['zip', 'skill'] }]
      const { filePaths } = await dialog.showOpenDialog(window, { title, filters, properties: ['openFile'] })
      return filePaths[0] ?? null
    },
    chooseDestination: async ({ title, name, extension }) => {
      const { filePath } = await dialog.showSaveDialog(window, {
        title,
        defaultPath: name.replaceAll(/[/\\:*?"<>|]/g, '-') + (extension ? `.${extension}` : ''),
        filters: extension ? [{ name: `.${extension}`, extensions: [extension] }] : [],
      })
      return filePath || null
    },
    popupMenu: (menu) => popupMenu(window, menu),
    reveal: (path) => shell.showItemInFolder(path),
    openLink: (url) => shell.openExternal(url),
    readKeyStates: () => keychain.states(),
    keepKey: ({ vendor, key }) => {
      const kept = keychain.keep(vendor, key)
      shareKeys()
      return kept
    },
    readDrafts: () => drafts.value,
    keepDraft: ({ key, draft }) => {
      const { [key]: _, ...others } = drafts.value
      drafts.value = draft ? { ...others, [key]: draft } : others
    },
  }

  ipcMain.handle(REQUEST_CHANNEL, ({ sender, senderFrame }, name: unknown, input: unknown) => {
    const trusted = !window.isDestroyed() && sender === window.webContents && senderFrame === sender.mainFrame
    if (!trusted || !isOwnFile(senderFrame.url)) throw new Error('Refused a request from an unknown sender.')
    if (!isRequestName(name)) throw new Error('Refused an unknown request.')
    return dispatch(handlers, name, input)
  })
}
