"""Time the claim check, once its models are loaded.

python -m tests.benchmarks.claims PAIRS.jsonl...
"""

import sys
import time
from pathlib import Path
from statistics import median

from core.check.claims.checker import ClaimChecker
from core.check.claims.pairs import Pair
from core.models.local import Models
from core.settings import Settings


def main(paths):
    checker = ClaimChecker(Models(Settings()), Settings())
    checker.check(*Pair(context="The models are loading.", answer="It is warm.").parts())
    for path in paths:
        wall, cpu = [], []
        for line in Path(path).read_bytes().splitlines():
            started = time.perf_counter(), time.process_time()
            checker.check(*Pair.model_validate_json(line).parts())
            wall.append(time.perf_counter() - started[0])
            cpu.append(time.process_time() - started[1])
        print(f"{path}: a median of {median(wall):.2f} s, and {median(cpu):.2f} s of CPU")


if __name__ == "__main__":
    main(sys.argv[1:])
