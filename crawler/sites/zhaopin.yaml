# Zhaopin (智联招聘). The posting's fields were checked on a page recorded in 2022. The list was checked on no
# recorded page, and nothing was run against the live site.
name: zhaopin
variables:
  keyword: java
  city: 530  # Zhaopin's code for 北京
start_urls:
  - https://sou.zhaopin.com/?jl={city}&kw={keyword}&p={page}
hosts: [zhaopin.com]

list:
  embedded: __INITIAL_STATE__
  items: {jmespath: positionList}
  link: {jmespath: positionURL || positionUrl}

posting:
  embedded: __INITIAL_STATE__
  fields:
    url: {jmespath: jobInfo.jobDetail.detailedPosition.positionUrl}
    id: {jmespath: jobInfo.jobDetail.detailedPosition.positionNumber}
    title: {jmespath: jobInfo.jobDetail.detailedPosition.positionName}
    description: {jmespath: jobInfo.jobDetail.detailedPosition.jobDesc}
    posted_on: {jmespath: jobInfo.jobDetail.detailedPosition.positionPublishTime}
    category: {jmespath: jobInfo.jobDetail.detailedPosition.jobTypeLevelName}
    headcount: {jmespath: jobInfo.jobDetail.detailedPosition.recruitNumber}
    education: {jmespath: jobInfo.jobDetail.detailedPosition.education}
    experience: {jmespath: jobInfo.jobDetail.detailedPosition.positionWorkingExp}
    salary: {jmespath: "jobInfo.jobDetail.detailedPosition.[salary60, salaryCount][?@] | join('·', @)"}
    benefits: {jmespath: "jobInfo.jobDetail.detailedPosition.welfareLabel[].value"}
    city: {jmespath: jobInfo.jobDetail.detailedPosition.positionWorkCity}
    job_type: {jmespath: jobInfo.jobDetail.detailedPosition.workType}
    company: {jmespath: jobInfo.jobDetail.detailedCompany.companyName}
    company_location: {jmespath: jobInfo.jobDetail.detailedPosition.entryModel.companyAddress}
    industry: {jmespath: jobInfo.jobDetail.detailedCompany.industryNameLevel}
