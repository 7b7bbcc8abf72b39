"""Tables, results and panels as files for Excel, Stata and other programs.

Whatever is exported becomes a stream of Arrow batches, and each format has one function that writes such a stream.
"""
