"""Questions about skill demand, answered by DuckDB from one published run.

Each analysis is a function from a `selection.Selection` to an `answer.Answer`. `public.__all__` lists the functions
that `import skilltide` offers, which return the same as DataFrames.
"""
