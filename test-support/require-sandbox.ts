import { homedir } from 'node:os'

if (!process.env.SKILLS_MANAGER_SANDBOX || process.env.SKILLS_MANAGER_SANDBOX !== homedir()) {
  throw new Error('Tests edit agent folders, so they run only in a scratch home. Start them with `npm test`.')
}
