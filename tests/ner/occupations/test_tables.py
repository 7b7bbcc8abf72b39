import csv

from ner.occupations.tables import read_occupations, read_phrases


def test_each_occupation_has_a_name_phrases_and_codes_of_its_own():
    occupations = read_occupations()
    codes = [code for occupation in occupations.values() for code in occupation.codes]
    assert len(occupations) == 25
    assert all(name and own for name, own in occupations.values())
    assert len(codes) == len(set(codes))
    assert set(read_phrases().values()) == set(occupations)


def test_every_code_is_in_the_national_dictionary(shared_data):
    with (shared_data / "reference" / "occupations_2022.csv").open(encoding="utf-8-sig", newline="") as file:
        known = {row["code"][:length] for row in csv.DictReader(file) for length in (1, 4, 7, 10)}
    assert {code for occupation in read_occupations().values() for code in occupation.codes} <= known
