# Everything that the page says. Both languages have the same keys; {name} is filled in by the page.
en:
  title: Skills in demand
  subtitle: What job postings ask for
  other_language: 中文
  city: City
  industry: Industry
  type: Type of skill
  every_city: All cities
  every_industry: All industries
  every_type: All types
  undated: undated
  counted: Postings counted
  distinct_skills: Distinct skills and terms
  skills_each: Skills per posting
  median_pay: Median monthly pay
  thin: † Too few postings match for these figures to be relied on.
  fraction: "{asking} of {total} postings"
  none: None found.
  top: Most requested skills
  top_note: Share of the {total} postings that ask for each skill, as crawled. A posting counts once for a skill, however often it names it.
  top_empty: No skill was found in these postings.
  pay: Advertised pay
  pay_note: Median and middle half of monthly pay. The dashed line is ¥{median}, the median of all {postings} postings that state pay. Jobs differ in more than the skill.
  pay_empty: None of these postings states both its pay and a skill.
  pay_range: Median ¥{median}; middle half ¥{low} – ¥{high}
  trend: Trends
  trend_note: Share of dated postings at a fixed mix of job boards and occupations, with 95% intervals. Hollow points rest on few postings; dashed lines are shares as crawled. Drag the slider for other dates.
  trend_empty: There are no dated postings with skills here, so there is no trend.
  search: Add a skill…
  raw: Also show as crawled
  missing: "{skill} has no trend in this view. The report holds the commonest skills, and those named with --skill."
  crawled: "As crawled: {share} ({asking})"
  in_period: "{period}: {postings} postings"
  gap: No postings
  emerging: Emerging skills
  emerging_note: "{recent} against {before}, at a fixed mix, with postings in brackets. Only changes that pass a 5% false discovery rate are listed."
  emerging_empty: A change needs postings in an earlier and in a recent month.
  window: "{months} ({postings} postings)"
  rising: ▲ Rising
  falling: ▼ Falling
  new: ● Newly seen
  skill: Skill
  before: Before
  recent: Recent
  heat: Skills by city
  heat_note: Share of each city's postings at a fixed mix of job boards and occupations. Colour compares a city with these cities together. A dash marks one that has no board and occupation in common with the rest.
  heat_empty: None of these postings names both a city and a skill.
  fixed: "At the fixed mix: {share}"
  half: Half as common
  twice: Twice as common
  network: Skills that go together
  network_note: Each common skill is joined to those most often asked for beside it, relative to chance (lift). Larger circles are commoner skills; thicker lines, higher lift.
  network_empty: No two skills are asked for together more often than by chance.
  lift: "{lift} times as often as by chance"
  tail: The long tail
  tail_note: Skills from the commonest to the rarest, and how many postings ask for each. Both scales are logarithmic.
  tail_empty: No skill was found in these postings.
  rank: Rank of skill
  postings: Postings
  at_rank: "Rank {rank}: {postings} postings"
  skills_for_80: Skills that cover 80% of mentions
  top1_share: Mentions held by the top 1% of skills
  singleton_share: Skills asked for only once
  gini: Gini coefficient
  zipf_exponent: Zipf exponent
  rarefied_skills: Skills in 1,000 mentions
  coverage: Coverage
  coverage_note: What was crawled is not the whole market. These are the postings behind the figures, by date and by source.
  sources: Sources
  dated: Dates, where known
  share: Share
  unnamed: Not named
  others: Others
  unknown: Not stated
  warehouse: Whole warehouse
  loaded: Postings loaded
  reposts: Reposts left out
  run: Run
  published: Published (UTC)
  model: Model
  method: † rests on fewer than {postings} postings, or on fewer than {asking} that ask for the skill. Figures count original postings that have a description. Skills are found by a model, which makes mistakes.
  credit: Made with skilltide. Charts by Apache ECharts.
  types: {tool: Tools, expertise: Expertise, soft: Soft skills, certificate: Certificates, language: Languages}
  fields: {month: Date, city: City, industry: Industry, source: Source, education: Degree, employer: Employer, pay: Pay}
  industries:
    农、林、牧、渔业: Agriculture, forestry and fishing
    采矿业: Mining
    制造业: Manufacturing
    电力、热力、燃气及水生产和供应业: Utilities
    建筑业: Construction
    批发和零售业: Wholesale and retail
    交通运输、仓储和邮政业: Transport, storage and post
    住宿和餐饮业: Hotels and catering
    信息传输、软件和信息技术服务业: Telecoms, software and IT
    金融业: Finance
    房地产业: Real estate
    租赁和商务服务业: Leasing and business services
    科学研究和技术服务业: Research and technical services
    水利、环境和公共设施管理业: Water, environment and public facilities
    居民服务、修理和其他服务业: Household and repair services
    教育: Education
    卫生和社会工作: Health and social work
    文化、体育和娱乐业: Culture, sport and entertainment
    公共管理、社会保障和社会组织: Public administration
    国际组织: International organisations
zh:
  title: 技能需求报告
  subtitle: 招聘信息中的技能要求
  other_language: English
  city: 城市
  industry: 行业
  type: 技能类型
  every_city: 全部城市
  every_industry: 全部行业
  every_type: 全部类型
  undated: 无日期
  counted: 纳入统计的职位
  distinct_skills: 不同的技能与术语
  skills_each: 每个职位的技能数
  median_pay: 月薪中位数
  thin: † 符合条件的职位过少，以下数字仅供参考。
  fraction: "{total} 个职位中的 {asking} 个"
  none: 未发现。
  top: 需求最多的技能
  top_note: 在 {total} 个职位中，要求该技能的职位所占的原始比例。同一职位多次提到一项技能，只计一次。
  top_empty: 这些职位中未识别出技能。
  pay: 招聘薪资
  pay_note: 月薪的中位数与四分位区间。虚线为全部 {postings} 个标明薪资职位的中位数 ¥{median}。薪资差异不等于技能本身的回报。
  pay_empty: 这些职位均未同时写明薪资与技能。
  pay_range: 中位数 ¥{median}；四分位区间 ¥{low} – ¥{high}
  trend: 需求趋势
  trend_note: 固定招聘网站与职业构成后，要求该技能的职位占有日期职位的比例，阴影为 95% 置信区间。空心点表示样本较少，虚线为原始比例。拖动滑块可查看其他时段。
  trend_empty: 这里没有带日期和技能的职位，无法显示趋势。
  search: 添加技能…
  raw: 同时显示原始比例
  missing: 当前筛选下没有“{skill}”的趋势。报告收录最常见的技能，以及用 --skill 指定的技能。
  crawled: 原始比例：{share}（{asking} 个）
  in_period: "{period}：{postings} 个职位"
  gap: 没有职位
  emerging: 新兴技能
  emerging_note: 固定构成后，{recent}与 {before}相比；括号内为职位数。仅列出在 5% 错误发现率下显著的变化。
  emerging_empty: 需要较早和较近月份都有职位，才能比较变化。
  window: "{months}（{postings} 个职位）"
  rising: ▲ 上升
  falling: ▼ 下降
  new: ● 新出现
  skill: 技能
  before: 此前
  recent: 近期
  heat: 各城市的技能需求
  heat_note: 固定招聘网站与职业构成后，各城市要求该技能的职位比例。颜色表示与这些城市整体水平的对比；短横线表示该城市与其他城市没有共同的网站和职业。
  heat_empty: 这些职位均未同时写明城市与技能。
  fixed: 固定构成比例：{share}
  half: 整体的一半
  twice: 整体的两倍
  network: 技能共现
  network_note: 每项常见技能与提升度最高的几项技能相连。圆越大，技能越常见；线越粗，提升度越高。
  network_empty: 没有哪两项技能同时出现的频率高于随机水平。
  lift: 同时出现的频率是随机水平的 {lift} 倍
  tail: 长尾分布
  tail_note: 技能按需求量从高到低排列，纵轴为要求该技能的职位数。两轴均为对数刻度。
  tail_empty: 这些职位中未识别出技能。
  rank: 技能排名
  postings: 职位数
  at_rank: 第 {rank} 名：{postings} 个职位
  skills_for_80: 覆盖 80% 需求的技能数
  top1_share: 前 1% 技能的需求占比
  singleton_share: 仅出现一次的技能
  gini: 基尼系数
  zipf_exponent: 齐普夫指数
  rarefied_skills: 每千次提及的技能数
  coverage: 数据覆盖
  coverage_note: 采集到的职位不等于整个市场。以下是上述数字所依据的职位，按时间和来源列出。
  sources: 来源
  dated: 已知日期范围
  share: 占比
  unnamed: 未注明
  others: 其他
  unknown: 缺失字段
  warehouse: 整个数据仓库
  loaded: 已导入职位
  reposts: 已排除的重复发布
  run: 运行编号
  published: 发布日期（UTC）
  model: 模型版本
  method: † 表示职位少于 {postings} 个，或要求该技能的职位少于 {asking} 个。统计对象为带职位描述的首次发布职位。技能由模型识别，可能存在误差。
  credit: 由 skilltide 生成，图表使用 Apache ECharts。
  types: {tool: 工具, expertise: 专业能力, soft: 通用素质, certificate: 证书, language: 语言}
  fields: {month: 日期, city: 城市, industry: 行业, source: 来源, education: 学历, employer: 雇主, pay: 薪资}
  industries: {}
