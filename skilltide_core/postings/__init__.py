"""The posting record, its field parsers, and the files and stores that postings are read from."""
