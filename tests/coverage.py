"""Usage: coverage.py BUILD-FOLDER. Adds up gcov's counts for each folder of src, and lists the lines never run."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"


def read_counts(build: Path) -> Counter[tuple[Path, int]]:
    notes = [str(path) for path in (build / "src").rglob("*.gcno")]
    output = subprocess.run(["gcov", "--json-format", "--stdout", *notes], capture_output=True, check=True).stdout
    counts: Counter[tuple[Path, int]] = Counter()
    for report in map(json.loads, output.splitlines()):
        for file in report["files"]:
            path = (build / file["file"]).resolve()
            if SOURCE in path.parents:
                for line in file["lines"]:
                    counts[path.relative_to(SOURCE), line["line_number"]] += line["count"]
    return counts


def main(build: Path) -> None:
    counts = read_counts(build)
    with (build / "uncovered.txt").open("w") as listing:
        for path, number in sorted(place for place, count in counts.items() if count == 0):
            print(f"src/{path}:{number}: {(SOURCE / path).read_text().splitlines()[number - 1].strip()}", file=listing)
    for folder in [*sorted({path.parts[0] for path, _ in counts}), "all"]:
        ran = [count > 0 for (path, _), count in counts.items() if folder in ("all", path.parts[0])]
        print(f"{folder:10} {sum(ran):6} of {len(ran):6} lines  {100 * sum(ran) / len(ran):5.1f}%")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
