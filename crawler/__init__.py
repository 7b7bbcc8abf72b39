"""The Scrapy project: site definitions in, postings out, each stored once."""
