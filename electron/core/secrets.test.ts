import { expect, test } from 'vitest'
import { withoutSecrets } from './secrets.ts'

const held = { env: { DEPLOY_TOKEN: 'plain-looking-words' }, keys: {} }
const KEY = ['BEGIN', 'END'].map((edge) => `-----${edge} RSA PRIVATE KEY-----`).join('\nMIIEow\n')

test.each([
  [`Key: ${KEY} leaked`, 'Key: [hidden] leaked'],
  [`sk-${'0a'.repeat(16)} expired`, '[hidden] expired'],
  ['postgres://app:s3cret@db/main', 'postgres://app:[hidden]@db/main'],
  ['Authorization: Bearer abc123def456.', 'Authorization: Bearer [hidden].'],
  ['AWS_SECRET_ACCESS_KEY="wJalr/K7MDENG"', 'AWS_SECRET_ACCESS_KEY="[hidden]"'],
  ['数据库密码是 hunter22，别忘了', '数据库密码是 [hidden]，别忘了'],
  ['It took plain-looking-words', 'It took [hidden]'],
])('hides the secret in %j', (text, hidden) => {
  expect(withoutSecrets(held, text)).toBe(hidden)
})

test.each([
  'The token is expired after 3600 s',
  'Set password=$DB_PASSWORD and max_tokens=100000',
  'Commit 3ae9d3b4de578792d6bdced20c5350b2cabbc61c broke http://localhost:3000/a@b',
])('leaves %j alone', (text) => {
  expect(withoutSecrets(held, text)).toBe(text)
})
