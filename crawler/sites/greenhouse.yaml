# Any company's board on Greenhouse: skilltide crawl greenhouse --set company=NAME
# Checked on replies recorded in 2026; never run against the live site.
name: greenhouse
variables:
  company:  # As in job-boards.greenhouse.io/NAME
start_urls:
  - https://boards-api.greenhouse.io/v1/boards/{company}/jobs?content=true

list:
  items: {jmespath: jobs}
  fields:
    url: {jmespath: absolute_url}
    id: {jmespath: id}
    title: {jmespath: title}
    description: {jmespath: content}
    posted_on: {jmespath: first_published}
    category: {jmespath: "departments[].name"}
    city: {jmespath: location.name}
    company: [{jmespath: company_name}, {constant: "{company}"}]
