"""Every relative link and picture in the manual leads to a file, and to a heading if it names one."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def prose(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def main() -> int:
    faults, linked = [], set()
    for page in PAGES:
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            path, _, anchor = link.partition("#")
            target = (page.parent / path).resolve() if path else page
            if page.name == "README.md":
                linked.add(target)
            if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
                faults.append(f"{page.relative_to(ROOT)}: {link} leads nowhere")
    faults += [f"README.md has no link to docs/{page.name}" for page in ROOT.glob("docs/*.md") if page not in linked]
    print("\n".join(faults) or f"The links of {len(PAGES)} pages are sound.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
