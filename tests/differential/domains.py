"""The types that columns take, each with the values that are likeliest to go wrong."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from tools.harness import quote_text

NUMBERS = ("integer", "decimal", "float")


@dataclass(frozen=True)
class Domain:
    type: str
    family: str  # chooses the functions that apply
    values: tuple[str, ...]
    summable: bool = False  # its sums neither overflow nor depend on the order of the rows
    tame: bool = False  # small enough for products and moments
    declared: bool = False  # Parquet cannot hold it, so it is stored as text and cast by `columns:`
    canonical: str = "{}"  # prints equal values alike, where DuckDB may show any one of them

    def typed(self, value: str) -> str:
        return f"CAST({quote_text(value)} AS {self.type})"

    def literal(self, random: Random, roll: float) -> str:
        """Something to compare with: mostly one of the values. `roll`, from 0 to 1, chooses how it is written."""
        value = random.choice(self.values)
        if random.random() < 0.02:
            return "NULL"
        if roll < 0.1 and self.family in NEIGHBOURS:
            return random.choice(NEIGHBOURS[self.family])
        if roll < 0.8 and self.family in NUMBERS and re.fullmatch(r"-?[\d.]+", value):
            return value
        return quote_text(value) if roll < 0.4 or (roll < 0.9 and self.family == "text") else self.typed(value)


# Values of another type, or between and beyond those of the domains.
NEIGHBOURS = {
    "integer": ["1.5", "-0.5", "2.0", "1e0", "300", "-129", "4294967296", "9007199254740993e0", "'1'"],
    "decimal": ["0.105", "1", "-1", "1e-1", "99999999999", "1.25::FLOAT"],
    "float": ["0.1", "0.1::FLOAT", "1", "'nan'::DOUBLE", "-0e0"],
    "text": ["'A'", "'aa'", "'zzz'", "'a' || ''", "'É'"],
    "date": ["TIMESTAMP '2024-01-31 12:00:00'", "TIMESTAMPTZ '2024-02-01 00:00:00+00'", "DATE '2024-03-01' - 1"],
    "timestamp": ["DATE '2024-02-01'", "TIMESTAMP_NS '2024-01-31 23:59:59.9999995'", "DATE '2024-01-31'"],
}


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split("|"))


def integers(name: str, bits: int, signed: bool = True) -> Domain:
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)
    values = sorted({low, low + 1, -1 if signed else 3, 0, 1, 2, 7, high // 2, high - 1, high})
    return Domain(name, "integer", tuple(map(str, values)), summable=bits < 128, declared=bits == 128)


def decimals(width: int, scale: int) -> Domain:
    most = "9" * (width - scale) + "." + "9" * scale
    values = (most, f"-{most}", *words("0.0|0.1|-0.1|1.0|2.5|10.5"))
    return Domain(f"DECIMAL({width},{scale})", "decimal", values, summable=width < 38)


DAYS = words(
    "2023-12-31|2024-01-01|2024-01-15|2024-01-28|2024-01-29|2024-01-31|2024-02-01|2024-02-04|2024-02-29|2024-03-01|"
    "2024-03-31|2024-04-01|2024-12-30|2025-01-01|1969-12-31|2099-06-01"
)
SECONDS = words(
    "2023-12-31 23:59:59|2024-01-01 00:00:00|2024-01-31 12:00:00|2024-01-31 23:59:59|2024-02-01 00:00:00|"
    "2024-02-01 03:00:00|2024-03-10 07:30:00|2024-03-31 22:00:00|1969-12-31 23:59:59"
)
MOMENTS = (*SECONDS, "2024-01-31 23:59:59.999999")
ENDLESS = words("infinity|-infinity")
EIGHTHS = words("0.0|0.125|-0.125|1.0|1.5|-2.25|3.0|64.5")

BOOLEAN = Domain("BOOLEAN", "boolean", words("true|false"))
SMALL = Domain("INTEGER", "integer", words("-3|-1|0|1|2|3|4|5|12|31"), summable=True, tame=True)
YEAR = Domain("BIGINT", "integer", words("1969|2023|2024|2025"), summable=True)
MONEY = Domain("DECIMAL(9,2)", "decimal", words("0.00|0.01|-0.50|1.25|9.99|20.00|99.95"), summable=True, tame=True)
WEIGHT = Domain("DOUBLE", "float", EIGHTHS, summable=True, tame=True)
ROUNDED = Domain("DOUBLE", "float", EIGHTHS)
TEXT = Domain(
    "VARCHAR", "text", words("|a|A|ab|b|B|a |é|e|É|NULL|o'k|a%|a_b|1|01|東京|a text longer than twelve bytes")
)
DAY = Domain("DATE", "date", DAYS)
MOMENT = Domain("TIMESTAMP", "timestamp", MOMENTS)
ZONED = Domain("TIMESTAMPTZ", "timestamp", tuple(f"{moment}+00" for moment in MOMENTS))

EVERYDAY = [
    BOOLEAN,
    SMALL,
    MONEY,
    WEIGHT,
    TEXT,
    DAY,
    Domain("VARCHAR", "text", words("1|2|3|10|-1|007|300|x")),
    Domain("VARCHAR", "text", tuple(f"a long shared prefix {number}" for number in range(300))),
    Domain("BIGINT", "integer", tuple(map(str, range(-20, 400))), summable=True),
]
SUMMABLE = [
    SMALL,
    MONEY,
    WEIGHT,
    integers("TINYINT", 8),
    integers("SMALLINT", 16),
    integers("INTEGER", 32),
    integers("BIGINT", 64),
    integers("UTINYINT", 8, signed=False),
    integers("USMALLINT", 16, signed=False),
    integers("UINTEGER", 32, signed=False),
    integers("UBIGINT", 64, signed=False),
    Domain(
        "HUGEINT", "integer", tuple(map(str, (0, 1, -1, 2**64, -(2**63) - 1, 10**30))), summable=True, declared=True
    ),
    decimals(4, 1),
    decimals(9, 2),
    decimals(18, 3),
    decimals(28, 6),
    Domain("FLOAT", "float", EIGHTHS, summable=True, tame=True),
    Domain("DOUBLE", "float", (*EIGHTHS, *words("-0.0|nan|inf|-inf")), summable=True, tame=True),
]
EXOTIC = [
    integers("HUGEINT", 128),
    integers("UHUGEINT", 128, signed=False),
    decimals(38, 10),
    Domain("FLOAT", "float", words("0.0|-0.0|0.1|1.0|3.4e38|-3.4e38|1e-45|nan|inf|-inf")),
    Domain("DOUBLE", "float", words("0.0|-0.0|0.1|1.0|1.7e308|-1.7e308|5e-324|9007199254740992|nan|inf|-inf")),
    Domain("DATE", "date", (*DAYS[:6], *ENDLESS, "0001-01-01", "9999-12-31", "0044-03-15 (BC)")),
    MOMENT,
    ZONED,
    Domain("TIMESTAMP", "timestamp", (*MOMENTS, *ENDLESS)),
    Domain("TIMESTAMP_NS", "timestamp", (*MOMENTS, "2024-01-31 23:59:59.999999999")),
    Domain("TIMESTAMP_MS", "timestamp", (*SECONDS, "2024-01-31 23:59:59.999"), declared=True),
    Domain("TIMESTAMP_S", "timestamp", SECONDS, declared=True),
    Domain("TIME", "time", words("00:00:00|00:00:00.000001|12:00:00|23:59:59.999999|24:00:00")),
    Domain("TIME_NS", "other", words("00:00:00|00:00:00.000000001|12:00:00|23:59:59.999999999"), declared=True),
    Domain("TIMETZ", "other", words("00:00:00+00|12:00:00+00|13:00:00+01|11:00:00-05|23:00:00+14"), declared=True),
    Domain("INTERVAL", "other", words("00:00:00|1 day|24:00:00|30 days|1 month|31 days"), canonical="epoch({})"),
    Domain("BLOB", "other", words(r"|\x00|\x00\x00|a|a\x00|\x01|\x7F|\x80|\xFF|a blob longer than twelve bytes")),
    Domain("UUID", "other", tuple(f"{a * 8}-0000-0000-0000-{b * 12}" for a in "078f" for b in "0f")),
    Domain("BIT", "other", words("0|1|00|01|10|111111111"), declared=True),
    Domain("BIGNUM", "other", tuple(map(str, (0, 1, -1, 256, -256, 10**45, -(10**45)))), declared=True),
    Domain("ENUM('low', 'mid', 'high', '')", "other", words("low|mid|high|"), declared=True),
]


def formatted_days(type_name: str, pattern: str) -> Domain:
    values = tuple(date.fromisoformat(day).strftime(pattern) for day in DAYS)
    return Domain(type_name, "text" if type_name == "VARCHAR" else "integer", values)


# Each with the `format` that it needs. Day-first text does not sort as its days do.
PARTITIONS = [
    *[(DAY, "")] * 4,
    (Domain("DATE", "date", (*DAYS, *ENDLESS)), ""),
    (Domain("DATE", "date", tuple(str(date(2024, 1, 1) + timedelta(days)) for days in range(70))), ""),
    (MOMENT, ""),
    (ZONED, ""),
    (formatted_days("VARCHAR", "%Y-%m-%d"), "%Y-%m-%d"),
    (formatted_days("VARCHAR", "%d/%m/%Y"), "%d/%m/%Y"),
    (formatted_days("INTEGER", "%Y%m%d"), "%Y%m%d"),
]


def any_domain(random: Random) -> Domain:
    return random.choice(random.choice([EVERYDAY, EVERYDAY, SUMMABLE, EXOTIC, EXOTIC]))
