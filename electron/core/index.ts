export { openCore, type Core } from './app/core.ts'
