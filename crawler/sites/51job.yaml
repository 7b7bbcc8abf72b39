# 51job (前程无忧). Checked on a search reply recorded in 2022; never run against the live site.
# The search results hold no description, so these postings count towards pay and demand but name no skills.
name: 51job
variables:
  keyword: java
  city: "000000"  # 51job's code for the whole country
start_urls:
  - https://search.51job.com/list/{city},000000,0000,00,9,99,{keyword},2,{page}.html

list:
  embedded: __SEARCH_RESULT__
  items: {jmespath: engine_jds}
  fields:
    url: {jmespath: job_href}
    id: {jmespath: jobid}
    title: {jmespath: job_name}
    posted_on: {jmespath: issuedate}
    headcount: {jmespath: attribute_text, regex: "^招(.+人)$"}
    education: {jmespath: attribute_text, regex: "^(?:初中|高中|中技|中专|大专|本科|硕士|博士).*"}
    experience: {jmespath: attribute_text, regex: ".*(?:经验|应届|在校).*"}
    salary: {jmespath: providesalary_text}
    benefits: {jmespath: jobwelf_list}
    city: {jmespath: workarea_text}
    company: {jmespath: company_name}
    industry: {jmespath: companyind_text}
