version: 1.0.0
schema_version: 1
kind: atomic
trigger:
  keywords: [notes.md, todo.md]
  patterns:
    - '(?:add|append) (?<text>.+) to (?<file>[\w.-]+\.md)'
    - '把(?<text>.+)(?:追加|添加)到\s*(?<file>[\w.-]+\.md)'
  threshold: 0.75
  domain: notes
inputs:
  # handler.mjs keeps the same list, for when it is started some other way.
  - { name: file, type: string, required: true, enum: [notes.md, todo.md, scratch.md] }
  - { name: text, type: string, required: true, max_length: 20000 }
  - { name: mode, type: string, enum: [append, replace], default: append }
outputs:
  type: object
  required: [path, backup]
  properties:
    path: { type: string }
    backup: { type: [string, 'null'] }
executor:
  command: [node, handler.mjs]
  writes: true
  timeout_s: 10
  memory_mb: 256
