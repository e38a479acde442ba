"""The job and the crontab line of docs/nightly.md do what that page says."""

import re
import shutil

from conftest import ROOT

PAGE = (ROOT / "docs" / "nightly.md").read_text()
FILES = {
    "2024-03-01.csv": "station,date,temp,rain\nA,2024-03-01,1.5,0\nB,2024-03-01,99,7\n",
    "2024-03-01_fix1.csv": "station,date,temp,rain\nB,2024-03-01,2.5,\nC,2024-03-01,3,1\n",
}


def table_after(hbulk, nights):
    shutil.rmtree(hbulk.folder / "data", ignore_errors=True)
    hbulk.write("etc/hbulk/weather.yaml", re.search(r"```yaml\n(.*?)```", PAGE, re.S)[1])
    hbulk.write("var/lib/node_exporter/other.prom", "")
    line = re.search(r"^30 2 \* \* \* +hbulk (.*)", PAGE, re.M)[1]
    for names in nights:
        for name in names:
            hbulk.write(f"data/incoming/{name}", FILES[name])
        run = hbulk(*(word.lstrip("/") for word in line.split()))
        assert run.stdout + run.stderr == ""
    return hbulk.values("weather", "--store", "data/store")


def test_a_correction_gives_the_same_table_on_one_night_or_two(hbulk):
    original, correction = FILES
    together = table_after(hbulk, [[original, correction], []])
    assert len(together) == 5
    assert table_after(hbulk, [[original], [], [correction]]) == together
