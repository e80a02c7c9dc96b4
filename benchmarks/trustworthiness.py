"""What the tests count about false alarms and killed servers: `python benchmarks/trustworthiness.py`."""

import os
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parent.parent / "tests"

if __name__ == "__main__":
    os.environ |= {"TABLES": "200", "KILLS": "20", "SEEDS_FIXED": "200", "SEEDS_LEARNED": "100"}
    sys.exit(pytest.main(["-vs", f"{TESTS}/balance/test_calibration.py", f"{TESTS}/tables/test_crashes.py"]))
