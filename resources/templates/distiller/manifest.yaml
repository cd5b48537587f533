version: 1.0.0
schema_version: 1
kind: atomic
trigger:
  keywords: [distil, distill, key points, 提炼]
  patterns:
    - 'distill?(?: this)?:\s*(?<text>[\s\S]+)'
    - '提炼(?:一下|要点)?[:：]\s*(?<text>[\s\S]+)'
  threshold: 0.75
  domain: documents
inputs:
  - { name: text, type: string, required: true, max_length: 300000 }
  - { name: max_points, type: integer, default: 10, min: 1, max: 100 }
outputs:
  type: object
  required: [summary, key_points, open_issues]
  properties:
    summary: { type: string }
    key_points: { type: array, items: { type: string } }
    open_issues: { type: array, items: { type: string } }
    chunks: { type: integer }
executor:
  command: [node, handler.mjs]
  writes: false
  timeout_s: 10
  memory_mb: 256
  output_kb: 4096
