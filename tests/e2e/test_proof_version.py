"""A change to the code that decides a verdict does not get past PROOF_VERSION unnoticed."""
import hashlib
import json
import re

from sweeping import ROOT

RECORD = ROOT / "tests" / "proof-version.json"
DECIDING = ["binary/*", "diagnose/*", "diagnose/rules/*", "gpu/check.c", "job/*", "plan/plan.c", "proof/*", "recipe/*",
            "sandbox/*", "shim/*", "source/checkout.c", "toolchain/probe*", "toolchain/reading.c"]
# In C, a string stays and a comment or white space goes.
C_PARTS = re.compile(r'''("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|/\*.*?\*/|\s+''', re.S)


def meaning(path):
    text = path.read_text()
    return C_PARTS.sub(lambda found: found[1] or "", text) if path.suffix in [".c", ".h"] else text


def test_the_version_of_the_proof_follows_its_code():
    matches = {pattern: sorted(path for path in (ROOT / "runner").glob(pattern) if path.is_file()) for pattern in DECIDING}
    assert [pattern for pattern, paths in matches.items() if not paths] == []
    code = "\n".join(meaning(path) for paths in matches.values() for path in paths)
    version = re.search(r"#define PROOF_VERSION (\d+)", (ROOT / "runner/model/result.h").read_text())[1]
    now = {"version": int(version), "digest": hashlib.sha256(code.encode()).hexdigest()}
    assert json.loads(RECORD.read_text()) == now, (
        "The code that decides verdicts has changed. If a released cusweep could give any build another verdict or "
        f"cause, raise PROOF_VERSION. Then write this to tests/proof-version.json: {json.dumps(now)}")
