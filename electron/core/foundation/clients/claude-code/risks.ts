import type { Risks } from '../common/client.ts'

export const risks: Risks = {
  loginPath: '.claude/.credentials',
  keychainItem: 'claude code',
  installer: 'claude.ai/install.',
  commandFiles: ['.claude/settings.json', '.claude/settings.local.json', '.lsp.json'],
  // It runs !`command` lines, ```! blocks and the hooks in front matter.
  runsByItself: {
    cues: [' !`', '\n!`', '\t!`', '```!', 'command:', 'command":'],
    test: (line) =>
      /(?:^| )!`[^`]|^```!$/.test(line.text) ||
      /```!\s[^`]*$/.test(line.before) ||
      (/\bcommand["']?:/.test(line.text) && line.inFrontMatter),
  },
}
