// What projects are built with. A dependency that is not here can still fit a skill that is named after it.

export interface Subject {
  /** Its public name. */
  name: string
  /** How much a skill about it is likely to help, from 0 to 1. */
  weight: number
  /** The words by which skills name it. */
  terms: string[]
  /** Wider subjects, whose skills help too. */
  wider: string[]
}

// A row is: name | other words for it | wider subjects | its packages, where * stands for any text.
const LANGUAGES = `
  JavaScript | | |
  TypeScript | | | typescript
  Python | | |
  Go | golang | |
  Rust | | |
  Ruby | | |
  PHP | | |
  Java | | |
  Kotlin | | | org.jetbrains.kotlin*
  Scala | | | org.scala-lang:*
  .NET | csharp | |
  Dart | | |
  Swift | swiftui, ios | |
  Elixir | | |
  C++ | | |
  PowerShell | | |
  Haskell | | |
  Julia | | |`

const TOOLS = `
  Docker | dockerfile | |
  GitHub Actions | | ci cd |
  GitLab CI | gitlab | ci cd |
  Bazel | | monorepo |
  Turborepo | | monorepo | turbo
  Nx | | monorepo | nx @nx/*
  Maven | | |
  Gradle | | |
  MSBuild | | |
  uv | | |
  Bun | | | bun-types
  Vite | | | vite
  Storybook | | | storybook @storybook/*
  Jest | | javascript testing | jest
  Vitest | | javascript testing | vitest
  pytest | | python testing | pytest
  JUnit | | java testing | org.junit* junit:junit
  RSpec | | | rspec rspec-rails
  xUnit | | | xunit xunit.v3
  NUnit | | | nunit
  MSTest | | | mstest mstest.*
  Pydantic | | | pydantic
  Zod | | | zod
  Sentry | | error tracking | @sentry/* sentry sentry-* sentry.* github.com/getsentry/*
  Vercel | | | vercel @vercel/*
  Netlify | | | netlify-cli @netlify/*`

const FRAMEWORKS_AND_SERVICES = `
  React | reactjs | | react
  Next.js | | | next
  React Native | | | react-native
  Expo | | react native | expo
  Vue | vuejs | | vue
  Nuxt | | vue | nuxt
  Angular | | | @angular/core
  Svelte | sveltekit | | svelte @sveltejs/kit
  Astro | | | astro
  Electron | | | electron
  Tauri | | | tauri @tauri-apps/*
  Flutter | | | flutter
  Android | jetpack compose | | androidx.* com.android.*
  Tailwind CSS | tailwind, tailwindcss | | tailwindcss
  shadcn | radix | | shadcn @radix-ui/*
  Redux | | react state | redux @reduxjs/toolkit
  Zustand | | react state | zustand
  TanStack Query | react query | | @tanstack/*-query
  Three.js | | | three @react-three/*
  D3 | d3js | | d3
  Node.js | | | express fastify koa hono
  NestJS | | nodejs | @nestjs/core
  Django | | | django djangorestframework
  Flask | | | flask
  FastAPI | | | fastapi
  Rails | | | rails
  Laravel | | | laravel/framework
  Symfony | | | symfony/framework-bundle
  WordPress | | | johnpbloch/wordpress roots/wordpress @wordpress/*
  Spring Boot | springboot | | org.springframework*
  ASP.NET | aspnetcore | dotnet backend | microsoft.aspnetcore.* microsoft.net.sdk.web
  Blazor | | | microsoft.aspnetcore.components.* microsoft.net.sdk.blazor*
  MAUI | | | microsoft.maui.*
  Avalonia | | | avalonia
  Entity Framework | ef core, efcore | | *entityframeworkcore*
  Tokio | | rust async | tokio
  Axum | | | axum
  Bevy | | | bevy
  Unity | | | com.unity.*
  Godot | | | godot*
  Solidity | | smart contract, smart contracts | hardhat @openzeppelin/*
  PostgreSQL | postgres | sql | pg postgres psycopg* asyncpg *npgsql* org.postgresql:* github.com/lib/pq github.com/jackc/pgx* *-postgres postgrex
  MySQL | mariadb | sql | mysql* pymysql com.mysql:* github.com/go-sql-driver/mysql
  SQL Server | mssql | sql | mssql *.sqlclient *.sqlserver
  SQLite | | sql | sqlite3 better-sqlite3 rusqlite aiosqlite *.sqlite github.com/mattn/go-sqlite3
  MongoDB | | nosql | mongodb mongoose pymongo mongoid mongodb.driver org.mongodb:* go.mongodb.org/*
  Redis | | | redis ioredis stackexchange.redis predis/predis github.com/redis/*
  Elasticsearch | | | elasticsearch @elastic/elasticsearch
  ClickHouse | | | clickhouse* @clickhouse/*
  Prisma | | | prisma @prisma/client
  Drizzle | | | drizzle-orm
  SQLAlchemy | | | sqlalchemy sqlmodel
  Supabase | | postgres | supabase* @supabase/*
  Firebase | | | firebase*
  Neon | | postgres | @neondatabase/*
  GraphQL | | | graphql @apollo/* graphene* strawberry-graphql async-graphql hotchocolate.*
  gRPC | | | grpcio @grpc/* tonic grpc.* io.grpc:* google.golang.org/grpc
  OpenAPI | swagger | |
  Kafka | | | *kafka*
  RabbitMQ | | | amqplib pika rabbitmq.*
  Celery | | background jobs | celery
  BullMQ | | | bullmq
  Temporal | | | temporalio @temporalio/* go.temporal.io/*
  Playwright | | e2e | playwright @playwright/test pytest-playwright microsoft.playwright*
  Cypress | | e2e | cypress
  Selenium | | e2e | selenium*
  Stripe | | | stripe stripe.net @stripe/* dj-stripe async-stripe stripe/stripe-php com.stripe:* github.com/stripe/*
  PayPal | | | @paypal/* paypal*
  Shopify | | | @shopify/shopify-* shopify*
  Twilio | | | twilio
  Slack | | | @slack/* slack-sdk slack-bolt
  Discord | | | discord.js discord.py
  Telegram | | | telegraf python-telegram-bot aiogram
  Clerk | | | @clerk/*
  Auth0 | | | auth0* @auth0/*
  AWS | | | boto3 aws-sdk* @aws-sdk/* aws-cdk* awssdk.* github.com/aws/* software.amazon.*
  Azure | | | azure-* azure.* @azure/* com.azure:* github.com/azure/*
  Google Cloud | gcp | | google-cloud-* @google-cloud/* cloud.google.com/*
  Cloudflare | | | wrangler @cloudflare/*
  Terraform | opentofu | |
  Ansible | | | ansible*
  Kubernetes | k8s | | kubernetes k8s.io/client-go
  Helm | | kubernetes, k8s |
  Prometheus | | | prom-client prometheus* github.com/prometheus/*
  OpenTelemetry | | distributed tracing | *opentelemetry*
  Datadog | | | dd-trace ddtrace
  pandas | | | pandas
  Polars | | | polars
  Spark | pyspark | | pyspark org.apache.spark:*
  Airflow | | | apache-airflow*
  dbt | | | dbt-*
  Jupyter | | | jupyter jupyterlab
  PyTorch | | | torch
  TensorFlow | keras | | tensorflow keras
  scikit-learn | sklearn | | scikit-learn
  Hugging Face | huggingface | | transformers huggingface-hub @huggingface/*
  LangChain | | | langchain* @langchain/*
  LangGraph | | | langgraph @langchain/langgraph
  OpenAI API | | | openai
  Claude API | anthropic sdk | | anthropic @anthropic-ai/sdk
  Vector databases | vector database | rag, vector search | pinecone* @pinecone-database/* chromadb qdrant-client pgvector weaviate-client
  MCP servers | mcp server, mcp builder | | mcp fastmcp rmcp modelcontextprotocol* @modelcontextprotocol/sdk`

/** Lower case, with a space on each side of every word. Names such as C# and Next.js become one word. */
export const spacedWords = (text: string): string =>
  ` ${text
    .toLowerCase()
    .replaceAll(/\basp\.net\b/g, 'aspnet')
    .replaceAll(/\.net\b/g, ' dotnet')
    .replaceAll(/\.js\b/g, 'js')
    .replaceAll('c#', 'csharp')
    .replaceAll('c++', 'cpp')
    .replaceAll(/[^a-z\d]+/g, ' ')
    .trim()} `

const termsIn = (list: string): string[] => (list ? list.split(',').map(spacedWords) : [])

function rowsOf(table: string, weight: number): (Subject & { packages: RegExp })[] {
  return table
    .trim()
    .split('\n')
    .map((row) => {
      const [name = '', others = '', wider = '', packages = ''] = row.split('|').map((cell) => cell.trim())
      const pattern = packages.replaceAll('.', '\\.').replaceAll('*', '.*').replaceAll(' ', '|')
      const terms = [spacedWords(name), ...termsIn(others)]
      return { name, weight, terms, wider: termsIn(wider), packages: new RegExp(`^(?:${pattern})$`, 'i') }
    })
}

export const SUBJECTS = [
  ...rowsOf(LANGUAGES, 0.5),
  ...rowsOf(TOOLS, 0.6),
  ...rowsOf(FRAMEWORKS_AND_SERVICES, 1),
]

/** Files that give a subject away, by their path in the project. */
export const TELLING_FILES: [RegExp, string][] = Object.entries({
  JavaScript: 'package\\.json',
  TypeScript: 'tsconfig\\.json',
  Python: 'pyproject\\.toml|requirements\\.txt|Pipfile|setup\\.py',
  Go: 'go\\.mod',
  Rust: 'Cargo\\.toml',
  Ruby: 'Gemfile',
  PHP: 'composer\\.json',
  Java: 'pom\\.xml|src/main/java',
  Kotlin: 'src/main/kotlin',
  Scala: 'build\\.sbt',
  '.NET': '[^/]+\\.[cf]sproj',
  Dart: 'pubspec\\.yaml',
  Swift: 'Package\\.swift|[^/]+\\.xcodeproj',
  Elixir: 'mix\\.exs',
  'C++': 'CMakeLists\\.txt',
  Docker: 'Dockerfile[^/]*|(?:docker-)?compose\\.ya?ml',
  'GitHub Actions': '\\.github/workflows',
  'GitLab CI': '\\.gitlab-ci\\.yml',
  Bazel: '(?:MODULE|WORKSPACE)\\.bazel',
  Maven: 'pom\\.xml',
  Gradle: 'build\\.gradle(?:\\.kts)?',
  MSBuild: 'Directory\\.Build\\.(?:props|targets)',
  uv: 'uv\\.lock',
  Bun: 'bun\\.lockb?',
  Vercel: 'vercel\\.json',
  Netlify: 'netlify\\.toml',
  Unity: 'ProjectSettings/ProjectVersion\\.txt',
  Godot: 'project\\.godot',
  Solidity: 'foundry\\.toml',
  OpenAPI: '(?:openapi|swagger)\\.(?:ya?ml|json)',
  Cloudflare: 'wrangler\\.(?:toml|jsonc?)',
  Terraform: '[^/]+\\.tf',
  Ansible: 'ansible\\.cfg',
  Kubernetes: 'kustomization\\.ya?ml|k8s',
  Helm: 'Chart\\.yaml',
  dbt: 'dbt_project\\.yml',
  Jupyter: '[^/]+\\.ipynb',
}).map(([name, pattern]) => [new RegExp(`(?:^|/)(?:${pattern})$`), name])

/** Helpers that no skill is needed for, although one may have the same word in its name. */
export const UTILITIES =
  /^(?:@types\/.*|types-.*|.*(?:lint|prettier|babel).*|lodash.*|axios|requests|httpx|dotenv|uuid|cors|async|debug|config|yaml|toml|json|csv|xml|markdown|regex|tracing|logging|logger|cli|env|http|https|url|semver|chalk|crypto|cache|validator|helmet|clean|browser|git|bash|shell|api|auth|ui|core|utils|pdf|web|app|sdk|mock|coverage|packaging|typing|setuptools)$/i
