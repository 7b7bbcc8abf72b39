import json

from ner.skills import load_skill_names


def test_most_labelled_mentions_map_to_a_listed_skill(shared_data):
    names = load_skill_names()
    with (shared_data / "labels" / "train.jsonl").open(encoding="utf-8") as file:
        postings = list(map(json.loads, file))
    skills = [names.resolve(p["description"][start:end], kind) for p in postings for start, end, kind in p["spans"]]
    assert sum(bool(skill and skill.type) for skill in skills) / len(skills) >= 0.85
