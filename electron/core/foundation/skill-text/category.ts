import type { CATEGORIES } from '#shared/model/skill.ts'

type Category = (typeof CATEGORIES)[number]

// Earlier entries win a tie, so the broadest come last.
const KEYWORDS: [Category, string][] = [
  [
    'security',
    'security secure vulnerability pentest penetration exploit auth authentication oauth owasp threat secret malware xss injection compliance encryption 安全 漏洞 渗透 加密',
  ],
  [
    'testing',
    'test testing tdd e2e qa playwright pytest jest vitest coverage mock assertion debug debugging flaky 测试 调试 覆盖率',
  ],
  [
    'marketing',
    'marketing seo ad campaign copywriting conversion brand pricing sale growth funnel newsletter audience cro churn lead 营销 推广 广告 增长',
  ],
  ['ai', 'ai llm agent prompt rag embedding mcp ml langchain openai inference subagent 模型 智能体 提示词'],
  [
    'devops',
    'deploy deployment docker kubernetes k8s terraform ci pipeline cloud aws azure gcp infrastructure monitoring incident helm observability release linux 部署 运维 监控 发布',
  ],
  [
    'data',
    'data database sql postgres postgresql analytic etl spreadsheet csv excel dashboard dbt spark chart query 数据 表格 报表 图表',
  ],
  [
    'frontend',
    'frontend react vue angular svelte css html tailwind nextjs component browser accessibility mobile ios android flutter 前端 组件 页面',
  ],
  [
    'design',
    'design figma ui ux art image logo visual typography theme animation illustration photo 设计 图片 视觉',
  ],
  [
    'writing',
    'write writing writer document documentation doc readme blog article changelog translate prose essay markdown pdf slide 写作 文档 文章 翻译 小说 报告',
  ],
  [
    'productivity',
    'calendar meeting email task todo slack notion jira schedule plan planning ticket invoice automate automation note 日程 会议 邮件 任务 计划 审批',
  ],
  [
    'coding',
    'code coding refactor refactoring review api git commit python typescript javascript rust java golang dotnet sdk backend architecture library build 代码 重构 编程 接口 审查',
  ],
]

const CATEGORY_OF = new Map(
  KEYWORDS.flatMap(([category, words]) => words.split(' ').map((word) => [word, category])),
)
const WORD = new RegExp([...CATEGORY_OF.keys().filter((word) => word > 'zz'), '[a-z0-9]+'].join('|'), 'g')
const NAME_WEIGHT = 3

export function categorise(name: string, description: string): Category {
  const votes = new Map<Category, number>()
  const count = (text: string, weight: number): void => {
    for (const word of new Set(text.toLowerCase().match(WORD))) {
      const category = CATEGORY_OF.get(word) ?? CATEGORY_OF.get(word.replace(/s$/, ''))
      if (category) votes.set(category, (votes.get(category) ?? 0) + weight)
    }
  }
  count(name, NAME_WEIGHT)
  count(description, 1)
  const most = Math.max(...votes.values())
  return KEYWORDS.find(([category]) => votes.get(category) === most)?.[0] ?? 'other'
}
