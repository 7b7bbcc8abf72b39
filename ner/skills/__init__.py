"""Canonical skill names: from a tagged span's text to the skill that it counts for."""

from ner.skills.names import SkillNames, load_skill_names, skill_names
from ner.skills.spelling import fold_term
from ner.skills.table import TYPES, Skill

__all__ = ["TYPES", "Skill", "SkillNames", "fold_term", "load_skill_names", "skill_names"]
