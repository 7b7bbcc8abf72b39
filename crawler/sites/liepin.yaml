# Liepin (猎聘). Postings are read from their schema.org data, checked on two pages recorded in 2026. The list and
# the pay selector were checked on no recorded page, and nothing was run against the live site.
name: liepin
variables:
  category: java  # As in liepin.com/career/java/
start_urls:
  - https://www.liepin.com/career/{category}/pn{page}/

list:
  first_page: 0
  link: {css: "a::attr(href)", regex: '.*/(?:job|a)/\d+\.shtml'}

posting:
  fields:
    # The schema.org data has no amount.
    salary: {css: .job-apply-container .salary}
