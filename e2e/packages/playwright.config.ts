import { defineConfig } from '@playwright/test'
import base from '../../playwright.config.ts'

// One file mostly waits for npm, and the other for the app.
export default defineConfig(base, { testDir: '.', timeout: 600_000, workers: 2 })
