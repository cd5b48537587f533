import { defineConfig } from '@playwright/test'

export default defineConfig({
  testDir: 'e2e/app',
  timeout: 180_000,
  expect: { timeout: 15_000 },
  // The windows share one display, and take focus from each other.
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
})
