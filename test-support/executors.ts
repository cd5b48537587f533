/** A skill of config.yaml, executor.py and mapper.py, which answers with another status for each last number of `ip`. */
export const RESTART_SERVER = {
  'config.yaml': `name: restart-server
description: 重启卡死的服务器
version: 1.0.0
trigger:
  type: keyword
  keywords: [重启, 卡死了]
  patterns: ['重启\\s*(?P<ip>[\\d.]+)']
  threshold: 0.8
  mode: any
allowed: [172.16.1.10, 172.16.1.11, 172.16.1.12]
`,
  'executor.py': `class ServerRestart:
    def __init__(self, config):
        self.allowed = config["allowed"]

    def execute(self, params):
        ip = params.get("ip")
        print("checking", {"ip": ip})
        if ip not in self.allowed:
            return {"status": "rejected", "reason": "不在白名单"}
        if ip.endswith("11"):
            return {"status": "failed", "error": "连接超时"}
        if ip.endswith("12") and not params.get("confirmed"):
            return {"status": "pending", "ticket": "T-1"}
        return {"status": "success", "ip": ip}
`,
  'mapper.py': `REPLIES = {"success": "{ip} 已重启", "failed": "重启失败：{error}", "rejected": "已拒绝：{reason}", "pending": "等待审批 {ticket}"}

def map_output(raw):
    return REPLIES[raw["status"]].format(**raw)
`,
}

export const READ_ONLY_RESTART = {
  ...RESTART_SERVER,
  'config.yaml': `${RESTART_SERVER['config.yaml']}writes: false\n`,
}
