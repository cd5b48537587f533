# These really write, once you agree, so they keep to scratch.md.
min_hit_rate: 1
samples:
  - name: add a line
    input: { file: scratch.md, text: A sample line }
    points:
      - { in: path, text: scratch.md }
  - name: replace it, with a backup
    input: { file: scratch.md, text: 示例内容, mode: replace }
    points:
      - { in: backup, text: scratch.md }
