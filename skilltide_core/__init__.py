"""Settings, postings and the warehouse: what every other package builds on."""
