"""Files as weather services publish them load with a short job, and every cell is right."""

import json
import re
from pathlib import Path

import published
import pytest
from conftest import ROOT

SAMPLES = ROOT / "samples"
JOBS = Path(__file__).with_name("jobs")

GHCN = (SAMPLES / "ghcn-daily/job.yaml", published.ghcn_csv)
ISD = (SAMPLES / "isd/job.yaml", published.isd)
ISD_LITE = (SAMPLES / "isd-lite/job.yaml", published.isd_lite)
GSOD_OP = (SAMPLES / "gsod/op.yaml", published.gsod_op)
ONE_BRC = (JOBS / "1brc.yaml", published.one_brc)

# By the file's name: its job, the reader that says what it holds, and how many records that is.
FILES = {
    "USW00003870.dly": (SAMPLES / "ghcn-dly/job.yaml", published.ghcn_dly, 11348),
    "by_station-ACW00011604.csv.gz": (*GHCN, 1231),
    "by_station-USC00218951.csv.gz": (*GHCN, 4221),
    "by_station-USW00014920.csv.gz": (*GHCN, 319208),
    "by_year-1800.csv": (*GHCN, 1825),
    "access-CHM00054511.csv": (JOBS / "ghcn-wide.yaml", published.ghcn_wide, 27756),
    "ghcnd-stations-tail.txt": (JOBS / "ghcn-stations.yaml", published.ghcn_stations, 40),
    "isd-1901.gz": (*ISD, 6565),
    "014160-99999-2016.gz": (*ISD, 7174),
    "104270-99999-1928.gz": (*ISD, 376),
    "011490-99999-1986.gz": (*ISD, 1328),
    "global-hourly-00702699999.csv": (JOBS / "global-hourly.yaml", published.global_hourly, 6843),
    "isd-lite-725755-24101-2014": (*ISD_LITE, 8706),
    "isd-lite-893240-99999-2015": (*ISD_LITE, 1),
    "gsod-637900-99999-1990.op.gz": (*GSOD_OP, 48),
    "gsod-637900-99999-1994.op.gz": (*GSOD_OP, 100),
    "gsod-72429793812-2020.csv": (SAMPLES / "gsod/csv.yaml", published.gsod_csv, 366),
    "lcd-WBAN26442_*.csv": (JOBS / "lcd.yaml", published.lcd, 92),
    "tageswerte_KL_03987_akt.zip": (SAMPLES / "dwd/job.yaml", published.dwd, 550),
    "monatswerte_KL_03987_*.zip": (JOBS / "dwd-monthly.yaml", published.dwd, 1488),
    "ST_Tageswerte_*.txt": (JOBS / "dwd-stations.yaml", published.dwd_stations, 56),
    "uurgeg_260_1991-2000.txt": (JOBS / "knmi-hourly.yaml", published.knmi_hourly, 8784),
    "neerslaggeg_ESBEEK_831.txt": (JOBS / "knmi-rain.yaml", published.knmi_rain, 24227),
    "climateyvr.csv": (JOBS / "canada-monthly.yaml", published.canada_monthly, 918),
    "eng-daily-01012014-12312014.csv": (JOBS / "canada-daily.yaml", published.canada_daily, 365),
    "heathrowdata.txt": (JOBS / "met-office.yaml", published.met_office, 761),
    "SURF_CLI_CHN_*.TXT": (JOBS / "cma.yaml", published.cma, 24240),
    "tianqi-gbk.csv": (JOBS / "tianqi.yaml", published.tianqi, 14604),
    "horaires.csv": (JOBS / "meteo-france-hourly.yaml", published.meteo_france_hourly, 2),
    "liste-*.csv": (JOBS / "meteo-france-stations.yaml", published.meteo_france_stations, 2119),
    "INMET_*.CSV": (JOBS / "inmet.yaml", published.inmet, 3624),
    "46097.txt": (JOBS / "ndbc-realtime.yaml", published.ndbc, 6490),
    "46097h201908qc.txt": (JOBS / "ndbc-history.yaml", published.ndbc, 4464),
    "measurements-20.txt": (*ONE_BRC, 20),
    "measurements-boundaries.txt": (*ONE_BRC, 2),
    "measurements-complex-utf8.txt": (*ONE_BRC, 46),
    "measurements-rounding.txt": (*ONE_BRC, 20128),
    "asos-JFK.txt": (JOBS / "asos.yaml", published.asos, 11280),
}
BLOBS = [
    "LOT_N0H_2021_01_31_11_06_30",
    "LOT_DAA_2021_05_08_03_40_29",
    "regular_ll_msl.grib",
    "regular_gg_sfc.grib",
    "temp.bufr",
    "41001c1990.nc",
]


def find(shared_data, name):
    (path,) = shared_data.rglob(name)
    return path


def stored_cells(hbulk, table):
    """As {(key's values..., "family:qualifier"): value}."""
    lines = hbulk("scan", table, "--per-cell", "--format", "jsonl").stdout.split("\n")[:-1]
    cells = {}
    for cell in json.loads(f"[{','.join(lines)}]"):
        *key, family, qualifier, _timestamp, value = cell.values()
        cells[(*key, f"{family}:{qualifier}")] = value
    return cells


def expected_cells(records):
    return {
        (*key, column if ":" in column else f"d:{column}"): value
        for record in records
        for key, values in record
        for column, value in values.items()
        if value not in (None, "")
    }


@pytest.mark.parametrize("name", FILES)
def test_every_cell_is_right(hbulk, shared_data, name):
    job, reader, records = FILES[name]
    path = find(shared_data, name)
    report = hbulk.json("import", path, "--job", job)
    assert (report["records"]["read"], report["records"]["rejected"]) == (records, 0)

    stored = stored_cells(hbulk, re.search(r'name: "?([\w:]+)"?,?\s+key', job.read_text())[1])
    expected = expected_cells(reader(path))
    wrong = [(c, stored.get(c), value) for c, value in expected.items() if stored.get(c) != value]
    assert wrong[:5] == []
    assert list(stored.keys() - expected.keys())[:5] == []


def test_blobs_are_stored_whole(hbulk, shared_data):
    hbulk("import", shared_data / "blobs", "--format", "blob", "--table", "t", "--key", "{$file}")
    values = hbulk.values("t")
    for name in BLOBS:
        content = find(shared_data, name).read_bytes()
        assert values[name.encode(), b"d:bytes"] == content
        assert values[name.encode(), b"d:size"] == len(content).to_bytes(8, "big")


def test_radar_products_are_keyed_by_their_names(hbulk, shared_data):
    paths = sorted((shared_data / "blobs").glob("LOT_*"))
    hbulk("import", *paths, "--job", SAMPLES / "radar/job.yaml")
    rows = hbulk("scan", "weather:radar", "--columns", "d:size", "--format", "csv").stdout
    assert rows.splitlines()[1:] == [
        "LOT,DAA,2021-05-08T03:40:29Z,222",
        f"LOT,N0H,2021-01-31T11:06:30Z,{paths[1].stat().st_size}",
    ]
    stored = [cell.value for cell in hbulk.cells("weather:radar", "--columns", "b")]
    assert stored == [path.read_bytes() for path in paths]


@pytest.mark.parametrize("name", [*FILES, *BLOBS])
def test_the_suggested_job_runs_as_it_is(hbulk, shared_data, name):
    path = find(shared_data, name)
    job = hbulk.write("job.yaml", hbulk("suggest", path).stdout)
    count = FILES[name][2] if name in FILES else 1
    records = hbulk.json("import", path, "--job", job)["records"]
    assert records == {"read": count, "loaded": count, "rejected": 0, "skipped": 0}
