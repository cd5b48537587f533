import type { Category } from '#shared/model/skill.ts'

/**
 * `sure` words name a category's subject, or a product that serves nothing else. `likely` words have other senses too.
 * A hyphen joins two words. A plural counts as its singular. Earlier categories win a tie, so the broadest come last.
 */
export const CATEGORY_WORDS: Record<Category, { sure: string; likely: string }> = {
  security: {
    sure: `security vulnerability pentest pentesting penetration exploit exploitation owasp threat malware xss csrf ssrf
      sql-injection sast dast cve forensics phishing ransomware hardening cryptography zero-trust red-team
      privilege-escalation reverse-engineering burp nmap metasploit semgrep codeql snyk wireshark ctf siem mtls pci
      gdpr hipaa soc2 attack attacker 安全 漏洞 渗透 加密 攻击 威胁 恶意 逆向`,
    likely: `secure auth authentication authorization oauth jwt secret credential encryption compliance privacy
      injection tls rbac firewall fuzzing guardrail 认证 鉴权 密钥 合规 隐私`,
  },
  testing: {
    sure: `testing tdd bdd e2e qa playwright cypress selenium pytest jest vitest mocha junit xunit nunit mstest rspec
      flaky test-driven unit-test integration-test test-suite test-case failing-test 测试 覆盖率 用例`,
    likely: 'test tester coverage mock mocking assertion fixture regression verification verify 验证 断言',
  },
  marketing: {
    sure: `marketing marketer seo aso ad advertising campaign copywriting cro funnel newsletter influencer affiliate
      referral social-media lead-magnet lead-generation cold-email email-sequence content-strategy public-relation
      press-release paywall serp backlink conversion-rate search-engine app-store a-b product-launch
      营销 推广 广告 投放 获客 引流 小红书 抖音 公众号 种草 涨粉`,
    likely: `conversion brand growth audience churn retention landing-page signup social viral engagement outreach
      keyword launch positioning promotion headline cta popup competitor tweet twitter linkedin instagram tiktok youtube
      增长 文案 品牌 运营 转化`,
  },
  science: {
    sure: `scientific science physics chemistry chemical biology bioinformatics cheminformatics genomics genome gene protein
      molecule molecular rna dna single-cell clinical astronomy astronomical astrophysics exoplanet gravitational quantum
      seismic seismology seismological earthquake geology climate hydrology ocean ecology neuroscience microscopy spectroscopy
      thermodynamics fluid-dynamics finite-element power-system power-flow control-system pid mpc kalman robotics theorem
      mathematics mathematical differential-equation pubmed arxiv drug laboratory matlab scipy sympy
      科研 科学 物理 化学 生物 基因 医学 数学 天文 地震 量子 仿真 文献`,
    likely: `simulation simulate simulating equation academic citation literature paper experiment medical patient
      numerical nonlinear solver proof calibration sensor signal temperature water weather geospatial voltage
      manufacturing dynamic matrix 论文 实验 学术`,
  },
  business: {
    sure: `finance financial accounting bookkeeping tax invoice payroll investor investment fundraising valuation trading
      stock hedge-fund backtesting quant legal lawyer hr hiring recruiting recruitment employment sales crm revenue
      business-plan business-case business-model business-analyst market-sizing market-research market-opportunity
      unit-economics cash-flow customer-support customer-success procurement supply-chain ceo cfo
      财务 金融 会计 税务 发票 投资 股票 融资 法律 法务 合同 招聘 人事 销售 商业 客服 采购`,
    likely: `business startup founder market pricing billing customer competitive contract budget portfolio fund profit
      monetization saas kpi executive stakeholder employee company product-manager ecommerce insurance
      客户 市场 定价 预算 创业 竞品`,
  },
  ai: {
    sure: `llm rag embedding ml mlops machine-learning deep-learning neural fine-tuning fine-tune fine-tuned finetuning
      lora rlhf pytorch tensorflow jax keras hugging-face huggingface transformer langchain langgraph llamaindex crewai
      autogen dspy ollama vllm prompt-engineering language-model computer-vision vector-database vector-search
      reinforcement-learning diffusion nlp chatbot ai-agent agentic tts whisper gpt
      大模型 智能体 提示词 机器学习 深度学习 微调 神经网络 人工智能`,
    likely: `ai agent prompt mcp openai gemini inference training gpu cuda multi-agent autonomous retrieval eval
      multimodal speech voice vector 模型 推理 训练`,
  },
  devops: {
    sure: `devops sre docker dockerfile kubernetes k8s helm terraform pulumi ansible cloudformation gitops argocd jenkins
      github-actions gitlab-ci ci-cd aws azure gcp cloudflare vercel netlify heroku infrastructure deployment deploy
      observability prometheus grafana datadog opentelemetry istio linkerd service-mesh nginx incident on-call runbook
      postmortem slo serverless sysadmin 部署 运维 监控 容器 集群 告警 流水线`,
    likely: `cloud ci monitoring alerting container cluster release rollback linux server network networking dns ssh
      tracing logging hosting uptime pipeline 发布 服务器 上线`,
  },
  data: {
    sure: `database sql nosql postgres postgresql mysql sqlite mongodb dynamodb clickhouse snowflake bigquery duckdb
      databricks etl dbt airflow pyspark pandas polars dataframe csv parquet warehouse lakehouse tableau power-bi
      matplotlib seaborn plotly data-science data-scientist data-engineer data-engineering data-analysis data-pipeline
      data-quality data-cleaning data-visualization causal statistics statistical 数据库 数据分析 数据清洗 报表 统计 可视化`,
    likely: `data dataset analytics spreadsheet excel xlsx dashboard chart query spark kafka redis schema tabular
      time-series clustering visualization scraping prisma 数据 表格 图表 爬虫`,
  },
  frontend: {
    sure: `frontend front-end react vue nuxt angular svelte sveltekit astro css tailwind shadcn nextjs next-js redux
      vite web-component accessibility wcag a11y responsive swiftui jetpack-compose flutter expo three-js webgl
      web-vitals storybook i18n 前端 小程序`,
    likely: 'html ui component browser mobile ios android web website layout dom 组件 页面 网页',
  },
  design: {
    sure: `figma ux logo typography illustration poster wireframe mockup palette graphic-design visual-design
      design-system interaction-design brand-guideline brand-identity art artwork photoshop canva
      海报 配色 插画 字体 视觉 交互设计`,
    likely: `design designer visual color font theme icon image photo animation animated gif aesthetic styling
      设计 图片 动画`,
  },
  writing: {
    sure: `documentation readme prose essay article blog proofread proofreading grammar novel fiction poem poetry
      screenplay manuscript technical-writing ghostwriting changelog release-note
      写作 文章 翻译 小说 润色 校对 排版 公文`,
    likely: `writing writer doc document draft rewrite editing translate translation tone story narrative tutorial
      markdown latex diagram 文档 报告 撰写`,
  },
  productivity: {
    sure: `productivity calendar meeting todo to-do notion obsidian jira asana trello clickup confluence gmail outlook
      inbox lark feishu dingtalk google-drive google-workspace zapier n8n pptx powerpoint docx brainstorm brainstorming
      handoff standup kanban project-management note-taking implementation-plan new-skill skill-creator prd
      writing-skill web-search
      日程 日历 会议 邮件 待办 审批 飞书 钉钉 笔记 周报 考勤 幻灯片 头脑风暴`,
    likely: `email task slack plan planning ticket issue schedule note reminder slide deck presentation pdf organize
      conversation session research interview triage roadmap sprint subagent spec automate claude-code
      任务 计划 技能 整理 效率`,
  },
  coding: {
    sure: `refactor refactoring debugging debugger code-review codebase clean-code technical-debt design-pattern git
      monorepo backend graphql grpc microservice django fastapi flask rails laravel spring-boot nestjs msbuild maven
      gradle cmake bazel compiler idiomatic concurrency programming unity godot unreal game-development firmware
      solidity smart-contract blockchain pull-request full-stack event-sourcing domain-model domain-driven
      openapi background-job 代码 重构 编程 调试 后端 架构`,
    likely: `code coding review api rest commit branch github bug debug error lint python typescript javascript node
      nodejs rust java kotlin swift golang scala ruby php elixir haskell csharp c# cpp c++ dotnet .net bash shell
      powershell sdk cli architecture architect library framework dependency package module async migrate migration
      upgrade payment stripe firebase scaffold scaffolding developer development game bot webhook performance profiling
      接口 审查 开发 分支 提交`,
  },
  other: {
    sure: `ffmpeg travel trip itinerary flight hotel restaurant cooking meal workout fitness horoscope tarot
      旅行 旅游 菜谱 健身`,
    likely: 'video audio music podcast subtitle sport 视频 音频 音乐',
  },
}
