export { openCore, type Core } from './core.ts'
