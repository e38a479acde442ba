"""What weather services' files hold, worked out in plain Python from their published layouts.

Each reader takes a path, and yields for each record a list of (key, values by column). A column is
in family d unless it names another. None and "" stand for no value.
"""

import csv
import gzip
import re
import zipfile
from datetime import datetime, timedelta
from decimal import Decimal

# The elements in these files that GHCN-Daily gives in tenths.
TENTHS = re.compile(r"T(MAX|MIN|AVG|OBS)|PRCP|MDPR|A(DPT|WBT|WND|SLP|STP)|WES.|WSF.|EVAP|THIC")


def lines(path, encoding="utf-8-sig"):
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [line for line in re.split("[\r\n]+", content.decode(encoding)) if line]


def table(text_lines, delimiter=","):
    header, *records = csv.reader(text_lines, delimiter=delimiter)
    return [dict(zip((name.strip(" #") for name in header), record)) for record in records]


def at(line, first, last=None):
    return line[first - 1 : last or first].strip()


def number(text, missing=None, divisor=1):
    if text.strip() in ("", missing):
        return None
    return float(Decimal(text.replace(",", ".")) / divisor)


def time(text, hours=0):
    """From digits in the order of YYYYMMDDHHMM, whatever lies between them."""
    digits = re.sub(r"\D", "", text).ljust(12, "0")
    parts = (int(digits[i : i + 2]) for i in (4, 6, 8, 10))
    return (datetime(int(digits[:4]), *parts) + timedelta(hours=hours)).isoformat() + "Z"


def ghcn_values(element, value, *flags):
    values = {element: int(value) / (10 if TENTHS.fullmatch(element) else 1)}
    names = ("m", "q", "s", "time")
    return values | {f"f:{element}_{name}": flag.strip() for name, flag in zip(names, flags)}


def ghcn_csv(path):
    for station, date, *rest in csv.reader(lines(path)):
        yield [((station, time(date)), ghcn_values(*rest))]


def ghcn_dly(path):
    for line in lines(path):
        groups = {day: line[13 + 8 * day : 21 + 8 * day] for day in range(1, 32)}
        yield [
            ((line[:11], time(f"{line[11:17]}{day:02}")), ghcn_values(line[17:21], g[:5], *g[5:]))
            for day, g in groups.items()
            if g[:5] != "-9999"
        ]


def ghcn_wide(path):
    for record in table(lines(path)):
        values = {"name": record["NAME"]}
        for element in ("PRCP", "SNWD", "TMAX", "TMIN", "TAVG"):
            if record[element]:
                values |= ghcn_values(element, record[element])
                values[f"f:{element}"] = record[f"{element}_ATTRIBUTES"]
        yield [((record["STATION"], time(record["DATE"])), values)]


def ghcn_stations(path):
    for line in lines(path):
        values = {
            "latitude": number(at(line, 13, 20)),
            "longitude": number(at(line, 22, 30)),
            "elevation": number(at(line, 32, 37), "-999.9"),
            "state": at(line, 39, 40),
            "name": at(line, 42, 71),
            "gsn": at(line, 73, 75),
            "network": at(line, 77, 79),
            "wmo": at(line, 81, 85),
        }
        yield [((line[:11],), values)]


def isd(path):
    for line in lines(path):
        values = {
            "latitude": number(at(line, 29, 34), "+99999", 1000),
            "longitude": number(at(line, 35, 41), "+999999", 1000),
            "elevation": number(at(line, 47, 51), "+9999"),
            "wind_from": number(at(line, 61, 63), "999"),
            "wind": number(at(line, 66, 69), "9999", 10),
            "wind_q": at(line, 70),
            "ceiling": number(at(line, 71, 75), "99999"),
            "visibility": number(at(line, 79, 84), "999999"),
            "temp": number(at(line, 88, 92), "+9999", 10),
            "temp_q": at(line, 93),
            "dew_point": number(at(line, 94, 98), "+9999", 10),
            "dew_point_q": at(line, 99),
            "pressure": number(at(line, 100, 104), "99999", 10),
            "pressure_q": at(line, 105),
            "x:sections": line[105:],
        }
        yield [((at(line, 5, 15), time(at(line, 16, 27)), at(line, 42, 46), at(line, 28)), values)]


def isd_lite(path):
    divisors = {"temp": 10, "dew_point": 10, "pressure": 10, "wind_from": 1, "wind": 10, "sky": 1}
    for line in lines(path):
        *others, rain_1h, rain_6h = line.split()[4:]
        values = {n: number(text, "-9999", divisors[n]) for n, text in zip(divisors, others)}
        for name, text in (("rain_1h", rain_1h), ("rain_6h", rain_6h)):
            values[name] = 0 if text == "-1" else number(text, "-9999", 10)
        yield [((path.name[9:21], time(line[:13])), values)]


def global_hourly(path):
    for record in table(lines(path)):
        record.update({name: number(record[name][:5], "+9999", 10) for name in ("TMP", "DEW")})
        yield [((record.pop("STATION"), time(record.pop("DATE"))), record)]


GSOD = {
    "temp": (25, 30, "9999.9"),
    "dewp": (36, 41, "9999.9"),
    "slp": (47, 52, "9999.9"),
    "stp": (58, 63, "9999.9"),
    "visib": (69, 73, "999.9"),
    "wdsp": (79, 83, "999.9"),
    "mxspd": (89, 93, "999.9"),
    "gust": (96, 100, "999.9"),
    "max": (103, 108, "9999.9"),
    "min": (111, 116, "9999.9"),
    "prcp": (119, 123, "99.99"),
    "sndp": (126, 130, "999.9"),
}
GSOD_FLAGS = {"max": 109, "min": 117, "prcp": 124}


def gsod_op(path):
    for line in lines(path)[1:]:
        values = {name: number(at(line, a, b), code) for name, (a, b, code) in GSOD.items()}
        values |= {f"{name}_flag": at(line, place) for name, place in GSOD_FLAGS.items()}
        values["frshtt"] = at(line, 133, 138)
        yield [((line[:6] + line[7:12], time(at(line, 15, 22))), values)]


def gsod_csv(path):
    for record in table(lines(path)):
        values = {name: number(record[name.upper()], code) for name, (*_, code) in GSOD.items()}
        values |= {f"{n}_flag": record[f"{n.upper()}_ATTRIBUTES"].strip() for n in GSOD_FLAGS}
        values["frshtt"] = record["FRSHTT"]
        pressure = Decimal(record["STP"])
        measured = int(record["STP_ATTRIBUTES"]) > 0
        values["stp"] = float(pressure + 1000 * (pressure < 100)) if measured else None
        yield [((record["STATION"], time(record["DATE"])), values)]


def lcd(path):
    for record in table(lines(path)):
        values = {name: text for name, text in record.items() if text != "-9999"}
        for name in ("HOURLYPrecip", "DAILYPrecip", "DAILYSnowfall"):
            values[name] = number(values[name].replace("T", "0"))
        yield [((values.pop("STATION"), time(values.pop("DATE"))), values)]


def dwd(path):
    with zipfile.ZipFile(path) as archive:
        (member,) = (name for name in archive.namelist() if name.startswith("produkt"))
        records = table(archive.read(member).decode().splitlines(), ";")
    for record in records:
        station, date, *_ = record.values()
        names = (name for name in record if not re.match("STATIONS_ID|MESS_DATUM|eor", name))
        yield [((int(station), time(date)), {n: number(record[n], "-999") for n in names})]


def dwd_stations(path):
    for line in lines(path, "latin1")[2:]:
        station, first, last, *place = line[:66].split()
        values = dict(zip(("elevation", "latitude", "longitude"), map(number, place)))
        values |= {"first": time(first), "last": time(last)}
        yield [((int(station),), values | {"name": at(line, 68, 107), "state": line[108:].strip()})]


def from_header(path, start, encoding="utf-8-sig"):
    text = lines(path, encoding)
    return text[next(i for i, line in enumerate(text) if line.startswith(start)) :]


def knmi_hourly(path):
    for record in table(from_header(path, "# STN")):
        values = {name: number(record[name], divisor=10) for name in ("T", "T10N", "P")}
        values |= {name: max(0, int(record[name])) / 10 for name in ("SQ", "RH")}
        values["Y"] = number(record["Y"])
        yield [((int(record["STN"]), time(record["YYYYMMDD"], int(record["HH"]))), values)]


def knmi_rain(path):
    for record in table(from_header(path, "STN,")):
        snow = None if record["SX"].strip() in ("997", "998", "999") else number(record["SX"])
        values = {"RD": number(record["RD"], divisor=10), "SX": snow}
        yield [((int(record["STN"]), time(record["YYYYMMDD"])), values)]


def canada_monthly(path):
    for record in table(lines(path)):
        record.update({name: number(record[name]) for name in ("Longitude (x)", "Mean Temp (°C)")})
        yield [((record.pop("Climate ID"), time(record.pop("Date/Time") + "-01")), record)]


def canada_daily(path):
    for record in table(from_header(path, '"Date/Time"')):
        record["Mean Temp (°C)"] = number(record["Mean Temp (°C)"])
        yield [(("6105976", time(record.pop("Date/Time"))), record)]


def met_office(path):
    places = {"tmax": (12, 18), "tmin": (20, 26), "af": (28, 34), "rain": (36, 42), "sun": (44, 50)}
    for line in lines(path)[7:]:
        values = {name: number(at(line, *place), "---") for name, place in places.items()}
        values["note"] = line[51:].strip()
        yield [(("Heathrow", int(at(line, 4, 7)), int(at(line, 10, 11))), values)]


def cma(path):
    places = {"mean": (36, 41), "max": (43, 48), "min": (50, 55)}
    for line in lines(path):
        values = {name: number(at(line, *place), "32766", 10) for name, place in places.items()}
        elevation = int(at(line, 18, 23))
        values["elevation"] = (elevation - 100000 * (elevation > 90000)) / 10
        values["lat"] = f"{at(line, 7, 8)}°{at(line, 9, 10)}'"
        date = f"{at(line, 25, 28)}{at(line, 30, 31):0>2}{at(line, 33, 34):0>2}"
        yield [((line[:5], time(date)), values)]


def tianqi(path):
    for record in table(lines(path, "gbk")):
        record.update(
            {name: int(record[name].removesuffix("°")) for name in ("最高温度", "最低温度")}
        )
        yield [((record.pop("城市"), time(record.pop("日期"))), record)]


def meteo_france_hourly(path):
    for record in table(lines(path), ";"):
        key = (record.pop("POSTE"), time(record.pop("DATE")))
        yield [(key, {name: number(text) for name, text in record.items()})]


def meteo_france_stations(path):
    for record in table(lines(path), ";"):
        record.update(
            {name: number(record[name]) for name in ("Latitude", "Longitude", "Altitude")}
        )
        record["Date_ouverture"] = time(record["Date_ouverture"])
        yield [((record.pop("Id_station"),), record)]


def inmet(path):
    for record in table(from_header(path, "Data;", "latin1"), ";"):
        key = ("A001", time(record.pop("Data") + record.pop("Hora UTC")))
        yield [(key, {n: number(text) for n, text in record.items()} | {"latitude": -15.78944444})]


def ndbc(path):
    header, _units, *records = (line.split() for line in lines(path))
    for record in records:
        values = {
            name: None if re.fullmatch(r"MM|999|99\.0+|999\.0|9999\.0", text) else float(text)
            for name, text in zip(header[5:], record[5:])
        }
        yield [((time("".join(record[:5])),), values)]


def one_brc(path):
    for name, value in csv.reader(lines(path), delimiter=";"):
        yield [((name,), {"value": float(value)})]


def asos(path):
    for record in table(lines(path)):
        values = {name: "" if text == "M" else text for name, text in record.items()}
        values |= {n: number(values[n].replace("T", "0")) for n in ("tmpf", "mslp", "p01i")}
        if values["peak_wind_time"]:
            values["peak_wind_time"] = time(values["peak_wind_time"])
        yield [((values.pop("station"), time(values.pop("valid"))), values)]
