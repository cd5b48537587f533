import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { startModel, TEST_KEY } from '#support/models.ts'
import { test, type App } from './support/app.ts'

/** The system's keychain is stood in for, as its dialogs are. */
const useKeychain = (app: App, backend: 'gnome_libsecret' | 'basic_text') =>
  app.electron.evaluate(({ safeStorage }, chosen) => {
    Object.assign(safeStorage, {
      getSelectedStorageBackend: () => chosen,
      isEncryptionAvailable: () => true,
      encryptString: (text: string) => Buffer.from(text).reverse(),
      decryptString: (sealed: Buffer) => sealed.reverse().toString(),
    })
  }, backend)

const closers: (() => void)[] = []
test.afterEach(() => closers.splice(0).forEach((close) => close()))

test('the models, the agent and the cap are saved', async ({ app }) => {
  const page = await app.startWith({ pdf: undefined }, { OPENAI_API_KEY: TEST_KEY })
  await useKeychain(app, 'gnome_libsecret')
  await app.go('Settings')
  const section = page.getByRole('region', { name: 'Models' })
  await section.getByLabel('Test model').fill('ollama:qwen3')
  await section.getByLabel('Cost cap').fill('1.5')
  await section.getByLabel('Cost cap').press('Enter')
  await section.getByLabel('Agent').selectOption('codex')
  await expect
    .poll(() => app.elsewhere(async (call) => (await call('app.overview', {})).settings))
    .toMatchObject({ testModel: 'ollama:qwen3', judgeModel: null, testAgent: 'codex', maxCostUsd: 1.5 })
  await expect(section.getByText('From the environment')).toBeVisible()

  await section.getByLabel('Cost cap').fill('0')
  await section.getByLabel('Cost cap').press('Enter')
  await expect(app.toast).toHaveText('“Cost cap” was not changed. Give a number above 0.')
  await expect(section.getByLabel('Cost cap')).toHaveValue('1.5')

  await section.getByLabel('Cost cap').fill('2')
  await page.keyboard.press('ControlOrMeta+1')
  await app.go('Settings')
  await expect(section.getByLabel('Cost cap')).toHaveValue('2')
})

test('with no real keychain, no key is taken', async ({ app }) => {
  test.skip(process.platform !== 'linux', 'Only Linux may have none.')
  const page = await app.startWith({ pdf: undefined })
  await useKeychain(app, 'basic_text')
  await app.go('Settings')
  await expect(page.getByText('No keychain is available')).toBeVisible()
  await expect(page.getByLabel('Anthropic key')).toHaveCount(0)
  expect(await page.evaluate(`bridge.request('keepKey', { vendor: 'anthropic', key: 'sk-1' })`)).toBe(false)
})

test('a saved key reaches the model, is in no file as text, and can be forgotten', async ({ app, home }) => {
  const { env, requests } = await startModel(
    () => ({ status: 401 }),
    (close) => closers.push(close),
  )
  const page = await app.startWith({ pdf: undefined }, { ANTHROPIC_BASE_URL: env.ANTHROPIC_BASE_URL })
  await useKeychain(app, 'gnome_libsecret')
  await app.go('Settings')
  await page.getByLabel('Anthropic key').fill(TEST_KEY)
  await page.getByLabel('Anthropic key').press('Enter')
  await expect(page.getByText('In the keychain')).toBeVisible()

  const call = { id: 'draft', name: 'tests.draft', input: { target: 'pdf', model: 'claude-haiku-4-5' } }
  await page.evaluate(`bridge.request('call', ${JSON.stringify(call)})`)
  expect(requests.map(({ headers }) => headers['x-api-key'])).toEqual([TEST_KEY])

  await app.electron.close()
  const files = readdirSync(home.root, { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  )
  expect(files.map(({ name }) => name)).toContain('keys.json')
  expect(files.filter((each) => readFileSync(join(each.parentPath, each.name)).includes(TEST_KEY))).toEqual(
    [],
  )

  // Started again without the stand-in, the app meets a keychain that cannot open the key.
  await app.start()
  await app.go('Settings')
  await expect(app.page.getByText('The keychain does not open it')).toBeVisible()
  await app.press('Forget key')
  await expect(app.page.getByText('The keychain does not open it')).toHaveCount(0)
})
