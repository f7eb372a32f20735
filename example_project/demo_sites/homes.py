"""The homes that the sites list."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random

# Each district's centre, and its price for a square metre.
DISTRICTS = {
    "Old Harbour": (50.712, -2.781, 5200),
    "Castle Ward": (50.724, -2.760, 4600),
    "Saltings": (50.706, -2.738, 3900),
    "Northfield": (50.743, -2.772, 3100),
    "Mill Green": (50.734, -2.731, 3500),
    "St Bride's": (50.727, -2.803, 4200),
}
# Each kind's fewest and most bedrooms.
KINDS = {"flat": (1, 3), "terraced house": (2, 4), "semi-detached house": (2, 4), "detached house": (3, 6)}
STREETS = ["Anchor", "Beacon", "Chapel", "Dune", "Elm", "Ferry", "Gull", "Heron", "Ivy", "Kiln", "Lark", "Net Loft"]
WAYS = ["Road", "Lane", "Close", "Street", "Rise"]
FEATURES = ["Garden", "Parking", "Sea view", "No chain", "Garage", "Solar panels"]
OPENINGS = [
    "A bright and well-kept {kind}",
    "This deceptively spacious {kind}",
    "Newly renovated {kind}",
    "A rarely available {kind}",
    "Charming period {kind}",
]
SETTINGS = [
    "on a quiet street in {district}",
    "a short walk from the shops & cafés of {district}",
    "close to the station and good schools",
    "with views across {district}",
]
CLOSINGS = [
    "Early viewing is advised.",
    "The kitchen was refitted last year.",
    "Some updating is needed, and the price reflects it.",
    "Offered with vacant possession.",
    'The owners call it "the best light in town".',
]


@dataclass(frozen=True)
class Home:
    id: int
    kind: str
    street: str
    district: str
    bedrooms: int
    bathrooms: int
    area: int | None
    price: int | None  # None is "price on application"
    old_price: int | None
    description: str
    features: tuple[str, ...]
    listed: date
    has_photo: bool
    built: int
    energy_rating: str
    latitude: float
    longitude: float

    @property
    def title(self) -> str:
        return f"{self.bedrooms} bedroom {self.kind} for sale"

    @property
    def address(self) -> str:
        return f"{self.street}, {self.district}"


def generate_homes(count: int, seed: int = 1) -> list[Home]:
    """The same homes for the same seed. A longer list begins with the shorter one."""
    random = Random(seed)
    return [_home(number, random) for number in range(count)]


def a_day_later(homes: list[Home]) -> list[Home]:
    """Three homes are new, two have been sold, and four have become cheaper."""
    kept = [home for place, home in enumerate(homes) if place not in (5, 50)]
    reduced = [home for home in kept if home.price and not home.old_price][::20][:4]
    kept = [replace(h, price=h.price - 10_000, old_price=h.price) if h in reduced else h for h in kept]
    return [replace(home, listed=date(2025, 7, 1)) for home in generate_homes(403)[400:]] + kept


def _home(number: int, random: Random) -> Home:
    district, kind = random.choice(list(DISTRICTS)), random.choice(list(KINDS))
    latitude, longitude, rate = DISTRICTS[district]
    bedrooms = random.randint(*KINDS[kind])
    area = round(random.gauss(24 + 23 * bedrooms, 7))
    price = int(round(area * rate * random.uniform(0.85, 1.2), -3)) - random.choice([0, 0, 50])
    on_application = random.random() < 0.03
    reduced = not on_application and random.random() < 0.18
    # House numbers grow with each pass over the streets, so no two homes share an address.
    lap, street = divmod(number * 7, len(STREETS) * len(WAYS))
    way, name = divmod(street, len(STREETS))
    wording = f"{random.choice(OPENINGS)} {random.choice(SETTINGS)}. {random.choice(CLOSINGS)}"
    return Home(
        id=48200 + number * 13 + random.randrange(13),
        kind=kind,
        street=f"{lap * 3 + random.randint(1, 3)} {STREETS[name]} {WAYS[way]}",
        district=district,
        bedrooms=bedrooms,
        bathrooms=random.randint(1, (bedrooms + 1) // 2),
        area=area if random.random() < 0.85 else None,
        price=None if on_application else price,
        old_price=price + random.choice([5000, 10000, 15000, 25000]) if reduced else None,
        description=wording.format(kind=kind, district=district),
        features=tuple(feature for feature in FEATURES if random.random() < 0.3),
        listed=date(2025, 6, 30) - timedelta(days=min(int(random.expovariate(1 / 45)), 180)),
        has_photo=random.random() < 0.85,
        built=random.randint(1880, 2022),
        energy_rating=random.choice("ABBCCCDDDEF"),
        latitude=round(random.gauss(latitude, 0.0035), 5),
        longitude=round(random.gauss(longitude, 0.006), 5),
    )
