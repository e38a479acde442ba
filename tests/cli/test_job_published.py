"""Files as weather services publish them, each loaded by a short job.

A case gives the input, the job, how many records it has, and values of one row that were read off
the file.
"""

import csv
import io

import pytest

GHCN_NAMES = "input: {names: [station, date, element, value, mflag, qflag, sflag, time]}"

CASES = {
    "ghcn-daily/USW00003870.dly": (
        """
        input: {format: fixed}
        fields:
          station: {at: 1-11}
          month: {at: 12-17}
          element: {at: 18-21}
          date: {from: "{month}{day|pad:2}", type: timestamp, format: "%Y%m%d"}
        repeat:
          for: day
          in: 1-31
          step: 8
          fields:
            value: {at: 22-26, type: double, missing: -9999,
                    scale: {by: element, [TMAX, TMIN, PRCP]: 0.1, default: 1}}
            mflag: {at: 27}
        tables:
          - {name: t, key: "{date|date:%F}", cells: {"{element}": value, "m:{element}": mflag}}
        """,
        11348,
        ("1962-10-16", {"TMAX": "26.7", "TMIN": "16.1", "PRCP": "0", "m:PRCP": "T"}),
    ),
    "ghcn-daily/by_year-1800.csv": (
        GHCN_NAMES
        + """
fields: {date: {type: timestamp, format: "%Y%m%d"}, value: {type: double, scale: 0.1}}
tables: [{name: t, key: "{station} {date}", cells: {"{element}": value}}]
""",
        1825,
        ("ITE00100554 1800-01-01T00:00:00Z", {"TMAX": "-7.5", "TMIN": "-14.8"}),
    ),
    "ghcn-daily/access-CHM00054511.csv": (
        """
        repeat:
          for: element
          columns: '^(PRCP|SN..|T...)$'
          fields: {value: int, flags: {column: "{element}_ATTRIBUTES"}}
        tables: [{name: t, key: "{date}", cells: {"{element}": value, "f:{element}": flags}}]
        """,
        27756,
        ("1945-10-31", {"TAVG": "96", "f:TAVG": "H,,S", "TMAX": ""}),
    ),
    "ghcn-daily/ghcnd-stations-tail.txt": (
        """
        input: {format: fixed}
        fields:
          {id: {at: 1-11}, lat: {at: 13-20, type: double}, name: {at: 42-71}, gsn: {at: 73-75}}
        tables: [{name: t, key: "{id}"}]
        """,
        40,
        ("ZA000067441", {"lat": "-11.75", "name": "MWINILUNGA", "gsn": "GSN"}),
    ),
    "noaa-isd/011490-99999-1986.gz": (
        r"""
        input: {format: fixed}
        fields:
          time: {at: 16-27}
          kind: {at: 42-46}
          temp: {at: 88-92, type: double, scale: 0.1, missing: 9999}
          rain: {at: 106-, match: '^ADDAA1\d\d(\d{4})', optional: true, type: double, scale: 0.1}
        tables: [{name: t, key: "{time} {kind}"}]
        """,
        1328,
        ("198601010600 FM-12", {"temp": "-16.6", "rain": "0"}),
    ),
    "noaa-isd/global-hourly-00702699999.csv": (
        """
        fields: {DATE: timestamp, TMP: {match: '^[^,]+', type: double, scale: 0.1, missing: 9999}}
        tables: [{name: t, key: "{STATION} {DATE}", cells: [TMP, NAME]}]
        """,
        6843,
        ("00702699999 2017-02-10T14:04:00Z", {"TMP": "2", "NAME": "WXPOD 7026, AF"}),
    ),
    "noaa-isd/isd-lite-725755-24101-2014": (
        r"""
        input: {format: fixed}
        fields:
          station: {from: "{$file}", match: '(\d+-\d+)'}
          time: {at: 1-13, type: timestamp, format: "%Y %m %d %H"}
          temp: {at: 14-19, type: double, scale: 0.1, missing: ["-9999"]}
          rain: {at: 50-55, type: double, scale: 0.1, missing: ["-9999"], replace: {"-1": "0"}}
        tables:
          - {name: t, key: "{station}_{time|date:%Y%m%d%H}", cells: [temp, rain]}
        """,
        8706,
        ("725755-24101_2014010101", {"temp": "-1.1", "rain": ""}),
    ),
    "noaa-isd/gsod-637900-99999-1994.op.gz": (
        """
        input: {format: fixed, skip: 1}
        fields:
          date: {at: 15-22}
          max: {at: 103-108, type: double}
          slp: {at: 47-52, type: double, missing: 9999.9}
        tables: [{name: t, key: "{date}"}]
        """,
        100,
        ("19940103", {"max": "86.9", "slp": ""}),
    ),
    "noaa-isd/gsod-72429793812-2020.csv": (
        """
        fields: {STP: {type: double, substitute: {'^0': '10'}, missing: 999.9}, TEMP: double}
        tables: [{name: t, key: "{DATE}", cells: [STP, TEMP]}]
        """,
        366,
        ("2020-01-05", {"STP": "1003.1"}),
    ),
    "noaa-isd/lcd-WBAN26442_200701012359_200703312359.csv": (
        """
        fields: {DAILYPrecip: {type: double, replace: {T: 0}}}
        tables: [{name: t, key: "{DATE}", when: {REPORTTPYE: SOD}, cells: [DAILYPrecip]}]
        """,
        92,
        ("2007-01-01 23:59", {"DAILYPrecip": "0.12"}),
    ),
    "other-services/dwd/tageswerte_KL_03987_akt.zip": (
        """
        input: {members: "produkt_*", missing: -999, trim: true}
        fields: {LUFTTEMPERATUR: double, eor: omit}
        tables: [{name: t, key: "{STATIONS_ID} {MESS_DATUM}"}]
        """,
        550,
        ("3987 20150802", {"LUFTTEMPERATUR": "22.4", "DAMPFDRUCK": "11.7", "eor": ""}),
    ),
    "other-services/dwd/ST_Tageswerte_Beschreibung_Stationen.txt": (
        """
        input: {format: fixed, skip: 2, encoding: latin1}
        fields: {id: {at: 1-11}, name: {at: 68-107}, state: {at: 109-}}
        tables: [{name: t, key: "{name}"}]
        """,
        56,
        ("Würzburg", {"id": "5705", "state": "Bayern"}),
    ),
    "other-services/knmi/uurgeg_260_1991-2000.txt": (
        """
        fields:
          time: {from: "{YYYYMMDD} {HH}", type: timestamp, format: "%Y%m%d %H"}
          T: {type: double, scale: 0.1}
          T10N: int
        tables: [{name: t, key: "{STN} {time}", cells: [T, T10N]}]
        """,
        8784,
        ("260 2000-01-01T01:00:00Z", {"T": "4.9", "T10N": ""}),
    ),
    "other-services/knmi/neerslaggeg_ESBEEK_831.txt": (
        """
        fields: {RD: {type: double, scale: 0.1}, SX: {type: int, missing: [997, 998, 999]}}
        tables: [{name: t, key: "{STN} {YYYYMMDD}"}]
        """,
        24227,
        ("831 19510102", {"RD": "1.2", "SX": ""}),
    ),
    "other-services/canada/climateyvr.csv": (
        """
        fields:
          month: {column: Date/Time, type: timestamp}
          low: {column: Mean Min Temp (°C), type: double}
        tables: [{name: t, key: "{Climate ID} {month}", cells: [low, Station Name]}]
        """,
        918,
        ("1108447 1937-01-01T00:00:00Z", {"low": "-8.1", "Station Name": "VANCOUVER INT'L A"}),
    ),
    "other-services/canada/eng-daily-01012014-12312014.csv": (
        """
        fields: {id: {preamble: Climate Identifier}, high: {column: Max Temp (°C), type: double}}
        tables: [{name: t, key: "{id} {Date/Time}", cells: [high]}]
        """,
        365,
        ("6105976 2014-01-01", {"high": "-19.2"}),
    ),
    "other-services/uk-met-office/heathrowdata.txt": (
        r"""
        input: {format: whitespace, skip: 7, missing: "---",
                names: [y, m, tmax, tmin, af, rain, sun, note]}
        fields:
          station: {from: $preamble, match: '^\w+'}
          [tmax, tmin, af, rain, sun]: {type: double, match: '^([-\d.]+)[*#]?$'}
          note: {optional: true}
        tables: [{name: t, key: "{station} {y}-{m|pad:2}"}]
        """,
        761,
        ("Heathrow 2011-02", {"sun": "36.2", "af": "1", "note": "Provisional"}),
    ),
    "other-services/china/SURF_CLI_CHN_MUL_DAY-TEM-12001-201409.TXT": (
        r"""
        input: {format: whitespace, names: "id,lat,lon,height,y,m,d,mean,max,min,q1,q2,q3"}
        fields:
          height: {type: double, scale: 0.1, substitute: {'^10(\d{4})$': $1}}
          [mean, max, min]: {type: double, scale: 0.1, missing: 32766}
        tables: [{name: t, key: "{id} {y}{m|pad:2}{d|pad:2}", cells: [height, mean]}]
        """,
        24240,
        ("50136 20140901", {"height": "438.5", "mean": "9.4"}),
    ),
    "other-services/china/tianqi-gbk.csv": (
        r"""
        input: {encoding: gbk}
        fields: {日期: {type: timestamp, match: '^\S+'}, 最高温度: {type: int, match: '^(.*)°$'}}
        tables: [{name: t, key: "{城市} {日期|date:%F}", cells: [最高温度]}]
        """,
        14604,
        ("北京 2013-01-01", {"最高温度": "-3"}),
    ),
    "other-services/meteo-france/horaires.csv": (
        """
        fields: {DATE: {type: timestamp, format: "%Y%m%d%H"}, [T, PSTAT]: double}
        tables: [{name: t, key: "{POSTE} {DATE}"}]
        """,
        2,
        ("76116001 2024-06-15T12:00:00Z", {"T": "14.4", "PSTAT": "988.2"}),
    ),
    "other-services/inmet/INMET_CO_DF_A001_BRASILIA_01-01-2026_A_31-05-2026.CSV": (
        """
        input: {encoding: latin1, decimal: comma}
        fields:
          station: {preamble: CODIGO (WMO)}
          lat: {preamble: LATITUDE, type: double}
          time: {from: "{Data} {Hora UTC}", type: timestamp, format: "%Y/%m/%d %H%M UTC"}
          wind: {column: "VENTO, VELOCIDADE HORARIA (m/s)", type: double}
        tables: [{name: t, key: "{station} {time}", cells: [lat, wind]}]
        """,
        3624,
        ("A001 2026-01-01T01:00:00Z", {"lat": "-15.78944444", "wind": "0.8"}),
    ),
    "other-services/ndbc/46097.txt": (
        """
        input: {format: whitespace, missing: MM}
        fields: {time: {from: "{YY}-{MM}-{DD} {hh}:{mm}", type: timestamp}, [PRES, GST]: double}
        tables: [{name: t, key: "{time}", cells: [PRES, GST]}]
        """,
        6490,
        ("2019-04-02T13:50:00Z", {"PRES": "1007.7", "GST": ""}),
    ),
    "other-services/iowa-asos/asos-JFK.txt": (
        """
        input: {missing: M}
        fields: {valid: timestamp, p01i: {type: double, replace: {T: 0}}}
        tables: [{name: t, key: "{station} {valid}"}]
        """,
        11280,
        ("JFK 2019-11-01T00:24:00Z", {"p01i": "0", "skyc1": "OVC", "skyc2": ""}),
    ),
}


def read_row(hbulk, row):
    """Values by column. A table with dynamic qualifiers is shown as one line for each cell."""
    lines = list(csv.DictReader(io.StringIO(hbulk("get", "t", row, "--format", "csv").stdout)))
    values = lines[0]
    if "qualifier" in values:
        values = {f"{line['family']}:{line['qualifier']}": line["value"] for line in lines}
    return {column.removeprefix("d:"): value for column, value in values.items()}


@pytest.mark.parametrize("name", CASES)
def test_published_file(hbulk, shared_data, name):
    job, records, (row, expected) = CASES[name]
    hbulk.write("job.yaml", job)
    report = hbulk.json("import", "--job", "job.yaml", shared_data / name)
    assert report["records"]["read"] == records
    found = read_row(hbulk, row)
    assert {column: found.get(column, "") for column in expected} == expected


def test_blobs_are_stored_whole(hbulk, shared_data):
    hbulk("import", shared_data / "blobs", "--format", "blob", "--table", "t", "--key", "{$file}")
    values = hbulk.values("t")
    for path in (shared_data / "blobs").iterdir():
        assert values[path.name.encode(), b"d:bytes"] == path.read_bytes()
        assert values[path.name.encode(), b"d:size"] == path.stat().st_size.to_bytes(8, "big")
