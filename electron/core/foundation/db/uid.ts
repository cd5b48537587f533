import { randomBytes } from 'node:crypto'

export const newUid = (): string => randomBytes(8).toString('hex')
