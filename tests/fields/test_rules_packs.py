import pytest

from scrapy_gi.fields.rules import Chunk, load_rules
from tests.fields.test_rules import items


@pytest.mark.parametrize(
    ("pack", "language", "text", "expected"),
    [
        ("real-estate", "en", "3 bedroom house|£450,000|Large garden", {"bedrooms": 3, "garden": True}),
        ("real-estate", "en", "4|beds|2.5|baths|1,850|sq ft", {"bedrooms": 4, "bathrooms": 2.5, "area": 1850}),
        ("real-estate", "en", "Bedrooms:|2|Bathrooms:|1|Garden:|No", {"bedrooms": 2, "bathrooms": 1}),
        ("real-estate", "en", "Floor|7|Bedrooms|2", {}),
        ("real-estate", "en", "12 Baker Street|Holly Gardens|No private parking|£12 /m²", {}),
        ("real-estate", "de", "Grundstück|600 m²|Wohnfläche|120,5 m²|Zimmer|4", {"rooms": 4, "area": 120.5}),
        ("real-estate", "de", "90 m²|Wohnfläche|600 m²|Grundstück|Südbalkon", {"area": 90, "balcony": True}),
        ("real-estate", "de", "600 m²|Grundstück|90 m²|Wohnfläche", {"area": 90}),
        ("real-estate", "de", "2,5-Zimmer-Wohnung am Kindergarten, ohne Balkon", {"rooms": 2.5}),
        ("real-estate", "fr", "3 pièces, 2 chambres, 64 m²", {"bedrooms": 2, "rooms": 3, "area": 64}),
        ("real-estate", "es", "2 dormitorios|1 baño|garaje", {"bedrooms": 2, "bathrooms": 1, "parking": True}),
        ("products", "en", "4.5 out of 5|(1,204 reviews)|Save 20%", {"rating": 4.5, "reviews": 1204, "discount": 20}),
        ("products", "de", "Art.-Nr.: AB-120|Ausverkauft|-15 %", {"sku": "AB-120", "sold_out": True, "discount": 15}),
        ("products", "en", "100% cotton, 5-10% wool|Ships 3/5/2024|Free UK delivery", {"free_shipping": True}),
        ("jobs", "en", "Full-time|£45,000 - £55,000 a year", {"employment": "Full-time", "salary": 45000}),
        ("jobs", "en", "We raised $20 million|3+ years of experience|Not remote", {"experience_years": 3}),
        ("jobs", "de", "Gehalt: 52.000 €|Homeoffice", {"salary": 52000, "remote": True}),
    ],
)
def test_a_pack_adds_the_fields_it_finds_and_no_others(pack, language, text, expected):
    rules = load_rules(pack)
    [item] = items(rules, [Chunk(text.split("|"))], language)
    assert {rule.name: item[rule.name] for rule in rules if rule.name in item} == expected
