# How boards say that a page is not what was asked for. Case, width and script do not matter.
# Phrases are looked for only in a page's title, or in the text of a short page.

# The crawl stops.
blocked:
  - 操作太频繁
  - 操作过于频繁
  - 操作频繁
  - 访问太频繁
  - 访问过于频繁
  - 访问频繁
  - 请求太频繁
  - 请求过于频繁
  - 请求频繁
  - 访问频率过
  - 请求频率过
  - 行为异常
  - 存在异常访问
  - 您的访问异常
  - 访问被拒绝
  - 访问受限
  - 请求已被拦截
  - 访问被阻断
  - ip已被
  - too many requests
  - rate limit exceeded
  - you have been blocked
  - unusual traffic
  - just a moment...
  - checking your browser

# The same, but only on a page with hardly any links: a contact form or a login box may have a captcha too.
challenges:
  - 请输入验证码
  - 请完成验证
  - 完成安全验证
  - 进行安全验证
  - 进行短信验证
  - 完成下方验证
  - 人机验证
  - 滑动验证
  - 拖动滑块
  - 按住滑块
  - 拖动下方滑块
  - verify you are human
  - verify that you are human
  - are you a robot
  - not a robot
  - complete the captcha
  - solve the captcha
  - complete the security check

# The same, but only as the whole title or one part of it (`安全验证 - 某某网`): a job's title may hold these words.
blocked_titles: [安全验证, 访问验证, 验证码, 安全中心, 验证中心, 访问异常, captcha, security check, attention required!]

# A redirect is not followed if one of these is its host's first label, or a segment of a path with no digit.
challenge_addresses: [captcha, verify, verification, verifycode, challenge, security-check, safe, antibot, antispider, punish, blocked]
login_addresses: [login, signin, sign-in, sign_in, logon, passport, sso, authwall, logout, register, signup]

# The posting has been taken down.
expired:
  - 职位已下线
  - 职位已过期
  - 职位已失效
  - 职位已关闭
  - 职位已结束
  - 职位已暂停
  - 职位不存在
  - 页面不存在
  - 暂停招聘
  - 停止招聘
  - no longer available
  - no longer accepting
  - has expired
  - has been filled
  - job not found
  - page not found

# A list with nothing on it. These are looked for in pages of any length.
empty:
  - 暂无职位
  - 暂无相关职位
  - 暂无在招职位
  - 暂无招聘
  - 没有找到相关
  - 没有找到符合
  - 没有符合条件
  - 没有更多
  - 暂无数据
  - no jobs found
  - no open positions
  - no current openings
  - no results found
