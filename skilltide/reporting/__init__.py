"""The report: one page that works offline.

Its figures are computed here by the analyses, once for each city and industry on offer. The page only draws them.
"""
