"""Every timing, with the ratios to R and JAGS. It takes about 25 minutes.

python -m benchmarks FOLDER

The folder holds cohort.csv, records.csv, mixture-70.csv and residents.csv.
"""

import subprocess
import sys
from pathlib import Path

RUNS = {
    "The paper's methods beside R": "spatial {}/cohort.csv",
    "Chained equations beside R": "chained {}/records.csv",
    "Chemical mixtures beside JAGS": "mixtures {}/mixture-70.csv --large",
    "Neighborhood size beside SciPy": "neighborhood {}/residents.csv",
    "Screening": "screening",
    "Reading files": "reading",
    "Commands": "commands",
    "Dashboard": "dashboard",
    "Maps": "maps",
}

if len(sys.argv) != 2:
    raise SystemExit(__doc__)
for title, words in RUNS.items():
    print(f"## {title}\n", flush=True)
    module, *arguments = (each.format(Path(sys.argv[1])) for each in words.split())
    subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *arguments], check=True)
