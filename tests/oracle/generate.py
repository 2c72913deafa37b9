"""Writes NAME.expected.json beside each NAME.ambro, from what Halide computes.

    python3 -B tests/oracle/generate.py [--check] tests/conformance/cases [filter...]

Needs Halide 14's Python bindings and numpy (Debian: python3-halide, python3-numpy) on x86-64 Linux.
`import`, `random` and default arguments are not translated, and schedules are skipped. A case that expects any error but
`schedule` is refused here too, with the same code and line.
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import json
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from inputs import generate
from translate import Translator

from syntax import Refusal, parse

Json = dict[str, Any]


class Disagreement(Exception):
    """The case says one thing and the oracle another."""


def inputs_of(case: Json, run: Json) -> dict[str, np.ndarray]:
    specs = {**case.get("inputs", {}), **run.get("inputs", {})}
    return {name: generate(spec, run.get("sizes", {})) for name, spec in specs.items() if spec}


def confirm(wanted: Json | None, refusal: Refusal | None) -> None:
    if wanted is None and refusal is None:
        return
    if wanted and refusal and wanted["code"] == refusal.code and wanted.get("line", refusal.line) == refusal.line:
        return
    found = f"{refusal.code} at line {refusal.line}: {refusal}" if refusal else "no error"
    raise Disagreement(f"the case expects {wanted or 'no error'}, the oracle finds {found}")


def expected_run(source: str, case: Json, run: Json) -> Json:
    """Each output's type and shape and, unless the run is refused, its elements, first dimension innermost."""
    inputs = inputs_of(case, run)
    translator = Translator(inputs, run.get("params", {}), case.get("constants", {}))
    translator.is_guarded = case.get("guarded", False)
    wanted, refusal, results = run.get("error", case.get("error")), None, {}
    try:
        translator.translate(parse(source))
        results = translator.run()
    except Refusal as error:
        refusal = error
    confirm(None if wanted and wanted["code"] == "schedule" else wanted, refusal)

    outputs: Json = {name: {"type": type_, "shape": shape} for name, (type_, shape) in translator.outputs.items()}
    for name, array in results.items():
        outputs[name]["data"] = base64.b64encode(zlib.compress(array.tobytes("F"), 9)).decode()
    digest = hashlib.sha256(b"".join(array.tobytes("F") for array in inputs.values())).hexdigest()[:16]
    return {"inputDigest": digest, "outputs": outputs}


def process(program: Path, check_only: bool) -> None:
    case = json.loads(program.with_suffix(".json").read_text())
    runs = [expected_run(program.read_text(), case, run) for run in case["runs"]]
    if "error" in case:
        return
    text = "[\n" + ",\n".join(json.dumps(run) for run in runs) + "\n]\n"
    path = program.with_suffix(".expected.json")
    if not check_only:
        path.write_text(text)
    elif not path.exists() or path.read_text() != text:
        raise Disagreement(f"{path.name} is not what Halide gives")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="compare with the stored results instead of writing")
    parser.add_argument("cases", type=Path)
    parser.add_argument("filters", nargs="*", help="only cases whose group/name contains one of these")
    options = parser.parse_args()

    programs = [
        path for path in sorted(options.cases.rglob("*.ambro"))
        if any(word in str(path.relative_to(options.cases)) for word in options.filters or [""])
    ]
    failures = 0
    for program in programs:
        try:
            process(program, options.check)
        except (Disagreement, RuntimeError, ValueError) as error:
            failures += 1
            print(f"{program}: {error}", flush=True)
    print(f"{len(programs) - failures} done, {failures} failed")
    return 1 if failures or not programs else 0


if __name__ == "__main__":
    sys.exit(main())
