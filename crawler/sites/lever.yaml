# Any company's board on Lever: skilltide crawl lever --set company=NAME
# Checked on a reply recorded in 2026, which had no `lists`; never run against the live site.
name: lever
variables:
  company:  # As in jobs.lever.co/NAME
start_urls:
  - https://api.lever.co/v0/postings/{company}?mode=json

list:
  items: {jmespath: "@"}
  fields:
    url: {jmespath: hostedUrl}
    id: {jmespath: id}
    title: {jmespath: text}
    description: {jmespath: descriptionPlain}
    requirements: {jmespath: "lists[].[text, content]"}
    posted_on: {jmespath: createdAt}
    category: {jmespath: categories.team}
    city: {jmespath: categories.allLocations || categories.location}
    job_type: {jmespath: categories.commitment}
    company: {constant: "{company}"}
