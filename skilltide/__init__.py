"""Skill-demand tables from Chinese job postings.

`__init__.pyi` lists the functions. Each is imported on first use, so that asking a question never loads Spark.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
