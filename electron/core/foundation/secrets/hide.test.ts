import { expect, test } from 'vitest'
import { isSecretVariable, withoutSecrets } from './hide.ts'

const held = { env: { DEPLOY_TOKEN: 'plain-looking-words' }, keys: {} }
const KEY = ['BEGIN', 'END'].map((edge) => `-----${edge} RSA PRIVATE KEY-----`).join('\nMIIEow\n')

test.each([
  [`Key: ${KEY} leaked`, 'Key: [hidden] leaked'],
  [`sk-${'0a'.repeat(16)} expired`, '[hidden] expired'],
  ['postgres://app:s3cret@db/main', 'postgres://app:[hidden]@db/main'],
  ['Authorization: Bearer abc123def456.', 'Authorization: Bearer [hidden].'],
  ['AWS_SECRET_ACCESS_KEY="wJalr/K7MDENG"', 'AWS_SECRET_ACCESS_KEY="[hidden]"'],
  ['数据库密码是 hunter22，别忘了', '数据库密码是 [hidden]，别忘了'],
  ['password:   Abc12345', 'password:   [hidden]'],
  ['密码：\u3000Abc12345 不对', '密码：\u3000[hidden] 不对'],
  ['DB_PASS=Abc12345 OPENAI_KEY=abcd1234', 'DB_PASS=[hidden] OPENAI_KEY=[hidden]'],
  ['SECRET_KEY_BASE=abcd1234', 'SECRET_KEY_BASE=[hidden]'],
  ['pwd=Abc12345;AccountKey=Eby8vdM02x==', 'pwd=[hidden];AccountKey=[hidden]'],
  ['DATABASE_PASSWORD="correct horse"', 'DATABASE_PASSWORD="[hidden]"'],
  ['Authorization: Token 9f8e7d6c5b4a', 'Authorization: Token [hidden]'],
  ['mysql -u root -pS3cr3tPass9 failed', 'mysql -u root -p[hidden] failed'],
  ['curl -u admin:Hunter2024 failed', 'curl -u admin:[hidden] failed'],
  ['sshpass -p Abc12345 ssh web', 'sshpass -p [hidden] ssh web'],
  ['redis-cli -a Abc12345 ping', 'redis-cli -a [hidden] ping'],
  [`sk_test_${'a1'.repeat(12)} expired`, '[hidden] expired'],
  ['It took plain-looking-words', 'It took [hidden]'],
])('hides the secret in %j', (text, hidden) => {
  expect(withoutSecrets(held, text)).toBe(hidden)
})

test.each([
  'docker run -p8080:80 and mysql -P3306 with cache_key=user123',
  'The token is expired after 3600 s',
  'Set password=$DB_PASSWORD and max_tokens=100000',
  'Commit 3ae9d3b4de578792d6bdced20c5350b2cabbc61c broke http://localhost:3000/a@b',
])('leaves %j alone', (text) => {
  expect(withoutSecrets(held, text)).toBe(text)
})

test.each(['PGPASSWORD', 'DB_PASS', 'GITHUB_PAT', 'APIKEY', 'SIGNING_PASSPHRASE'])(
  'the variable %s, which no agent is given, is also hidden in a text',
  (name) => {
    const env = { [name]: 'plain-looking-words' }
    expect(isSecretVariable(name, env[name])).toBe(true)
    expect(withoutSecrets({ env, keys: {} }, 'It took plain-looking-words')).toBe('It took [hidden]')
  },
)

test.each(['SSH_AUTH_SOCK', 'GOOGLE_APPLICATION_CREDENTIALS', 'TOKEN_FILE'])(
  'the variable %s only says where a secret is',
  (name) => {
    const text = 'Look in /run/user/somewhere'
    expect(withoutSecrets({ env: { [name]: '/run/user/somewhere' }, keys: {} }, text)).toBe(text)
  },
)
