import { expect, test } from 'vitest'
import { searchableText } from './contents.ts'
import { findSecrets } from './detect.ts'
import { isCredentialFile } from './files.ts'

const sureIn = (path: string, text: string) =>
  findSecrets(text, { path })
    .filter(({ sure }) => sure)
    .map(({ value }) => value)

/** `%` stands for the password. */
const SETTINGS = [
  ['db.json', '{"host":"db","password":"%"}'],
  ['db.json', '{\n  "dbPassword": "%",\n  "port": 5432\n}'],
  ['db.json', '[{"name":"DB_PASSWORD","value":"%"}]'],
  ['log.jsonl', String.raw`{"text":"{\"password\": \"%\"}"}`],
  ['db.yaml', 'db:\n  password: %\n'],
  ['db.yml', 'db:\r\n  pass: % # the real one\r\n'],
  ['db.yaml', "smtp_password: '%'"],
  ['db.yaml', 'password: >-\n  %\n'],
  ['pod.yaml', 'env:\n  - name: DB_PASSWORD\n    value: %\n'],
  ['compose.yaml', 'environment:\n  - POSTGRES_PASSWORD=%\n'],
  ['db.toml', '[db]\npassword = "%"'],
  ['db.ini', '[db]\npasswd = %\n'],
  ['my.cnf.bak', '[client]\npassword=%'],
  ['app.properties', 'spring.datasource.password=%'],
  ['app.properties', 'oauth.client-secret=%'],
  ['redis.conf', 'port 1\nrequirepass %'],
  ['prod.env', 'DB_PASS=%'],
  ['.envrc', 'export OPENAI_KEY=%'],
  ['settings.xml', '<server><password>%</password></server>'],
  ['context.xml', '<Resource username="app" password="%"/>'],
  ['web.config', '<add key="DbPassword" value="%" />'],
  ['web.config', '<add connectionString="Server=db;User Id=sa;Password=%;Encrypt=true" />'],
  ['job.plist', '<key>Password</key>\n<string>%</string>'],
  ['users.csv', 'name,password,role\nann,%,admin\n'],
  ['run.sh', 'PGPASSWORD=% psql -h db'],
  ['run.sh', 'pass="${DB_PASSWORD:-%}"'],
  ['run.sh', 'mysql -u root -p% shop'],
  ['run', 'curl https://api.internal \\\n  -u deploy:%'],
  ['run.bat', 'set DB_PASSWORD=%'],
  ['run.ps1', '$env:DB_PASSWORD = "%"'],
  ['Dockerfile', 'ENV DB_PASSWORD %'],
  ['conn.py', 'PASSWORD = "%"'],
  ['conn.py', 'password: str = "%"'],
  ['conn.py', "connect(host='db', password='%')"],
  ['conn.py', 'os.environ["DB_PASSWORD"] = "%"'],
  ['conn.py', 'os.getenv("DB_PASSWORD", "%")'],
  ['conn.js', "const password = process.env.DB_PASSWORD || '%'"],
  ['conn.ts', 'const dbPassword: string = "%"'],
  ['conn.py', 'PASSWORD = (\n    "%"\n)'],
  ['conn.c', '#define WIFI_PASSWORD "%"'],
  ['conn.rs', 'let password = String::from("%");'],
  ['db.yaml', 'password: &shared %'],
  ['conn.go', 'password := "%"'],
  ['conn.php', "$c = ['password' => '%'];"],
  ['wp.php', "define('DB_PASSWORD', '%');"],
  ['Conn.java', 'source.setPassword("%");'],
  ['init.sql', "CREATE USER app WITH PASSWORD '%';"],
  ['SKILL.md', 'Use:\n\n```yaml\npassword: %\n```\n'],
  ['SKILL.md', '- User: ann\n- Password: %\n'],
  ['db.yaml', 'db: { user: app, password: % }'],
  ['SKILL.md', 'Run `export DB_PASSWORD=%` first.'],
  ['SKILL.md', 'Connect to postgres://app:%@db.internal/shop'],
]

test.each(SETTINGS)('finds a password in %s: %j', (path, form) => {
  for (const password of ['Tr0ub4dor-made-up-91', 'marmalade', 'k8!Vq*2z'])
    expect(sureIn(path, form.replace('%', password))).toEqual([password])
})

const RANDOM = 'q7Zr2LmX9vKd4TbN8wYc3HsJ6pFg5AeU1oRi0BnMxWtE2yQa7ZlC4uDk'

test.each([
  ['db.yaml', 'password: %\n', 'correct horse battery staple'],
  ['db.json', '{"password": "%"}', 'admin123'],
  ['db.json', '{"password": "%"}', '48151623'],
  ['conn.py', 'PASSWORD = "%"', 'SuperSecret123'],
  ['prod.env', 'DB_PASSWORD=%', 'xK9(mP2#vL'],
  ['db.json', '{"password": "%"}', '$uperS3cret9'],
  ['db.json', '{"password": "%"}', String.raw`a\"b;c,d9`],
  ['api.json', '{"apiKey": "%"}', '9f86d081884c7d659a2feaa0c55ad015'],
  ['api.yaml', 'token: %', 'plain-looking-words'],
  ['api.py', 'STRIPE_KEY = "%"', RANDOM],
  ['api.py', '# the old password: %', 'Winter2031'],
  ['api.js', 'headers: { "X-Api-Key": "%" }', RANDOM.slice(0, 20)],
  ['aws.ini', 'aws_secret_access_key = %', `wJalr/${RANDOM.slice(0, 34)}`],
  ['state.json', '{"cookies":[{"name":"sid","value":"%","domain":"a.b"}]}', RANDOM],
  ['notes.md', '| Password | % |', 'Winter2031'],
  ['notes.md', 'The password for the database is %.', 'Winter2031'],
  ['conn.py', 'parser.add_argument("--password", default="%")', 'Winter2031'],
  ['notes.md', '**Password:** %', 'Winter2031!'],
  ['notes.md', 'The password is `%`.', 'Winter2031'],
  ['notes.md', '数据库密码：%，别外传', 'Winter2031'],
  ['notes.md', 'GET https://api.internal/v1?access_token=%&page=2', RANDOM],
  ['notes.md', 'curl -H "Authorization: Bearer %"', RANDOM],
  ['notes.md', 'Use % <!-- secretlint-disable-line -->', `gsk_${RANDOM.slice(0, 52)}`],
  ['notes.md', 'Use %.', `lin_api_${RANDOM.slice(0, 40)}`],
  ['notes.md', 'Use %.', `dckr_pat_${RANDOM.slice(0, 27)}`],
  ['notes.md', 'Use %.', `glpat-${RANDOM.slice(0, 20)}`],
  ['notes.md', 'Use %.', `sk-ant-api03-${RANDOM}`],
  ['.env.example', 'TOKEN=%', `ghp_${RANDOM.slice(0, 36)}`],
  ['log.jsonl', String.raw`{"text":"one\n%\ntwo"}`, `ghp_${RANDOM.slice(0, 36)}`],
])('finds the secret in %s: %j', (path, form, secret) => {
  expect(sureIn(path, form.split('%').join(secret))).toEqual([secret])
})

test.each([
  ['db.json', '{"password": "${DB_PASSWORD}", "token": "<your token>", "secret": "", "apiKey": null}'],
  ['db.json', '{"password": "changeme", "api_key": "YOUR_API_KEY", "token": "xxxxxxxx", "pwd": "********"}'],
  ['en.json', '{"password": "Password", "newPassword": "New password", "token": "The token has expired."}'],
  ['evals.json', '{"prompt": "Forgot password: click the link"}'],
  ['a.yaml', 'description: To reset a password: follow the mail'],
  ['a.py', 'body = {"password": pw_input1, "token": oauth2Token9}'],
  ['rules.json', '{"pass": "all values are valid"}'],
  ['zh.json', '{"password": "密码", "token": "访问令牌"}'],
  ['schema.json', '{"password": {"type": "string"}, "max_tokens": 4096, "next_page_token": "a8Kd93Lq0z"}'],
  [
    'package.json',
    '{"dependencies": {"jsonwebtoken": "^9.0.2", "next-auth": "4.24.5", "gtoken": "~7.10.0"}}',
  ],
  [
    'ci.yaml',
    'token: ${{ secrets.TOKEN }}\npassword: "{{ vault_password }}"\nid-token: write\npwd: !Ref Pwd',
  ],
  ['db.yaml', 'password:\n  env: DB_PASSWORD\npassword_file: /run/secrets/db\nexistingSecret: shop-db-main'],
  ['run.sh', 'PASSWORD=$1\nTOKEN="$(cat ~/.token)"\nDB_PASS=$db_pass\nPASS=0\nread -s -p "Password: " pw'],
  ['run.sh', 'echo "Password: $PASSWORD"\nssh-add "$SSH_KEY"\nPRIVATE_KEY=~/.ssh/id_ed25519'],
  ['run.sh', 'echo "error: missing password: pass it with --password"\nPASS=$((PASS + 1))'],
  ['run.bat', 'set PASSWORD=%DB_PASSWORD%'],
  ['.env.example', 'DB_PASSWORD=postgres\nAPI_KEY=put-a-key-in'],
  ['a.py', 'password = getpass()\ntoken = oauth2_token\nlogin(password=password, api_key=args.key)'],
  ['a.py', 'if password == "": pass\nTOKEN = os.environ["TOKEN"]\nAPI_KEY = "OPENAI_API_KEY"'],
  ['a.py', 'password = input("Password: ")\nprint("Token: " + token + " ok")\neos_token = "<|endoftext|>"'],
  ['a.js', 'const body = "password="+given+"&next=1"'],
  ['a.ts', "interface A { password: string }\nconst state = ok ? 'pass' : 'failed'"],
  ['login.test.js', "login({ password: 'SecurePass123!', token: 'test-token' })"],
  ['SKILL.md', 'Hash the password with Argon2id or HmacSHA256, never Base64Url.'],
  ['SKILL.md', 'Password: ask the user. The token is expired. Use postgres://user:password@host/db.'],
  ['SKILL.md', `AKIAIOSFODNN7EXAMPLE, ghp_${'x'.repeat(36)}, Bearer eyJhbGciOiJIUzI1NiIs...`],
  ['SKILL.md', ['BEGIN', 'END'].map((edge) => `-----${edge} PRIVATE KEY-----`).join('\n...\n')],
])('finds nothing in %s: %j', (path, text) => {
  expect(sureIn(path, text)).toEqual([])
})

test('knows files of credentials by their names', () => {
  const secret =
    '.env a/.env.local .netrc .npmrc .pgpass kubeconfig .kube/config id_rsa a.p12 a.JKS Cookies token.txt'
  expect(secret.split(' ').filter((path) => !isCredentialFile(path))).toEqual([])
  const harmless = '.env.example id_rsa.pub ca.pem cookies.md secrets.md tokens.json token.py config'
  expect(harmless.split(' ').filter(isCredentialFile)).toEqual([])
})

test.each(['password=', 'key: "', 'a', 'sk-', 'eyJ-', '://a:', '-----BEGIN PRIVATE KEY-----', 'curl ', ' '])(
  'gets through a megabyte of %j to the secret after it',
  (piece) => {
    const text = `${piece.repeat(1e6 / piece.length)}\n\npassword: Winter2031\n`
    expect(sureIn('a.yaml', text)).toContain('Winter2031')
  },
)

test.each([
  ['a.yaml', 'secrets:\n  db: %\n  other: x\n'],
  ['a.yaml', 'app:\r\n  tokens:\r\n  - % # ours\r\n'],
  ['a.toml', '[secrets]\nmailer = "%"\n'],
  ['a.json', '{"credentials":{"prod":"%","user":"me"}}'],
  ['a.json', '{\n  "apiKeys": [\n    "%"\n  ]\n}'],
  ['a.json', '{"service":"maps","key":"%"}'],
  ['a.py', 'KEY = "%"'],
  ['a.ini', 'sk = %'],
  ['a.sh', 'curl "https://maps.test/geo?key=%&a=1"'],
  ['a.sh', 'echo "%" | docker login -u me --password-stdin'],
  ['a.go', 'dsn := "app:%@tcp(db:3306)/x"'],
  ['a.tf', 'variable "db_password" {\n  type    = string\n  default = "%"\n}'],
  ['a.yaml', 'kind: ConfigMap\ndata:\n  mode: fast\n---\ndata:\n  db: %\nkind: Secret\n'],
  ['a.md', '| Host | 密码 |\n| --- | --- |\n| db | `%` |\n'],
])('a secret is known by what is around it in %s: %j', (path, text) => {
  const value = 'q7Zr2LmX9vB4tKw8Hn3Ys6Dc'
  expect(sureIn(path, text.replace('%', value))).toEqual([value])
})

test.each([
  'secrets:\n  - db_password\n  - tls-cert-2024\n',
  'secrets:\n  db:\n    file: ./db.txt\nbuild: q7Zr2LmX9vB4tKw8Hn3Ys6Dc\n',
  'credentials:\n  client_id: q7Zr2LmX9vB4tKw8Hn3Ys6Dc\n',
  'key: v2-dependencies-node18-linux\n',
  'key: Item12Header\n',
])('names and ids near secrets are none: %j', (text) => {
  expect(sureIn('a.yaml', text)).toEqual([])
})

test.each([
  ['密码：', 'gbk', 'c3dcc2eba3ba'],
  ['密碼: ', 'big5', 'b14bbd583a20'],
  ['password：', 'big5', '70617373776f7264a147'],
  ['パスワードは', 'shift_jis', '83708358838f815b836882cd'],
  ['パスワード＝', 'euc_jp', 'a5d1a5b9a5efa1bca5c9a1e1'],
  ['비밀번호: ', 'euc_kr', 'baf1b9d0b9f8c8a33a20'],
  ['Пароль: ', 'cp1251', 'cfe0f0eeebfc3a20'],
])('the label %j is read in UTF-8 and in %s', (label, _, hex) => {
  for (const start of [Buffer.from(label), Buffer.from(hex, 'hex')]) {
    const bytes = Buffer.concat([start, Buffer.from('Orbit-77xQzk')])
    expect(sureIn('notes.txt', searchableText(bytes))).toEqual(['Orbit-77xQzk'])
  }
})

test.each(['密码=Ab12cd', '数据库口令 = "Ab12cd"'])(
  'a short password counts under a Chinese label too: %j',
  (text) => {
    expect(sureIn('notes.txt', text)).toEqual(['Ab12cd'])
  },
)

test('a setting such as `no_access` is no password', () => {
  expect(sureIn('roles.json', '{"密码": "no_access"}')).toEqual([])
})
