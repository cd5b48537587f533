min_hit_rate: 0.9
samples:
  - name: meeting notes
    input: { max_points: 4 }
    files: { text: samples/meeting.md }
    points:
      - { in: summary, text: launch to 14 March }
      - { in: key_points, text: '40,000 euros' }
      - { in: key_points, text: stay available for 30 days }
      - { in: open_issues, text: who signs the contract }
      - { in: open_issues, text: refund rules }
      - { in: open_issues, text: translations }
  - name: incident review in Chinese
    input: { max_points: 4 }
    files: { text: samples/incident.md }
    points:
      - { in: summary, text: 连接池 }
      - { in: key_points, text: 47 分钟 }
      - { in: key_points, text: 灰度发布 }
      - { in: open_issues, text: 补偿方案 }
      - { in: open_issues, text: 备用数据库 }
  - name: short message
    input: { text: 'Thanks, all. We agreed to ship on 3 May. The price is still open.' }
    points:
      - { in: key_points, text: ship on 3 May }
      - { in: open_issues, text: price }
