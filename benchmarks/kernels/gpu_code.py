"""Reads registers, stack frames and row loops from the code that is compiled for the GPU."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each has one exponential to a row, which tells how many rows a loop was unrolled over.
MODELS = {
    "Two normals": (ROOT / "benchmarks" / "models" / "log_radius.model").read_text(),
    "Logistic, 6 predictors": """a ~ normal(0, 10)
        b[6] ~ normal(0, 5)
        observe y ~ bernoulli(logistic(a + sum(b * [x1, x2, x3, x4, x5, x6])))""",
}
TABLE = "radius,y,x1,x2,x3,x4,x5,x6\n1,0,1,2,3,4,5,6\n2,1,6,5,4,3,2,1\n"

# The first pattern that matches an instruction's name decides its kind.
KINDS = {
    "float64": r"D(ADD|MUL|FMA|SETP)|.*64H|F2F",
    "local memory": r"LDL|STL",
    "calls": r"CALL",
    "loads": r"U?LD",
    "special functions": r"MUFU",
    "float32": r"F",
    "other": r"",
}


def output_of(*command: str | Path) -> bytes:
    try:
        return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{error}\nThis needs a build with CUDA, and cuobjdump and nvdisasm on the PATH.")


def resources(binary: Path, architecture: int) -> dict[str, tuple[int, int]]:
    """Each kernel's registers, and the bytes of its stack frame, which holds any spills."""
    listing = output_of("cuobjdump", "-res-usage", "-arch", f"sm_{architecture}", binary).decode()
    found = re.findall(r"Function (\S+):\s+REG:(\d+) STACK:(\d+)", listing)
    return {name: (int(registers), int(stack)) for name, registers, stack in found}


def row_loop(cubin: Path) -> list[str]:
    """The instructions of the longest innermost loop in float32, which is the gradient's."""
    listing = output_of("cuobjdump", "-sass", "-fun", "kilochain_rows32", cubin).decode()
    lines = re.findall(r"/\*([0-9a-f]{4,})\*/ +(?:@\S+ )?([^ ;]+)(.*);", listing)
    names = {int(address, 16): name for address, name, _ in lines}
    branches = [
        (int(operands.split()[-1], 16), int(address, 16))
        for address, name, operands in lines
        if name.startswith("BRA")
    ]
    loops = [(first, last) for first, last in branches if first < last]
    innermost = [(a, b) for a, b in loops if not any(a <= c and d < b for c, d in loops)]
    first, last = max(innermost, key=lambda loop: loop[1] - loop[0])
    return [name for address, name in names.items() if first <= address <= last]


def kind_of(instruction: str) -> str:
    return next(kind for kind, pattern in KINDS.items() if re.match(pattern, instruction))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_models(build: Path, architecture: int, folder: Path) -> None:
    table, model, cubin = folder / "rows.csv", folder / "rows.model", folder / "rows.cubin"
    table.write_text(TABLE)
    print_heading("model", "registers", "stack bytes", "instructions a row", *KINDS)
    for name, text in MODELS.items():
        model.write_text(text)
        cubin.write_bytes(output_of(build / "write_cubin", table, model, str(architecture)))
        kernels = resources(cubin, architecture)
        loop = row_loop(cubin)
        rows = loop.count("MUFU.EX2")
        kinds = Counter(map(kind_of, loop))
        counts = [len(loop), *(kinds[kind] for kind in KINDS)]
        print_row(
            name,
            kernels["kilochain_rows32"][0],
            max(stack for _, stack in kernels.values()),
            *(f"{count / rows:g}" for count in counts),
        )


def print_stages(build: Path, architecture: int) -> None:
    print_heading("stage", "registers", "stack bytes")
    for symbol, usage in resources(build / "kilochain", architecture).items():
        name = output_of("c++filt", symbol).decode()
        if stage := re.search(r"run_stage<kilochain::kernels::(\w+)>|(run_batch)", name):
            print_row(stage[1] or stage[2], *usage)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="CMake's folder")
    parser.add_argument("--architecture", type=int, choices=[80, 90], default=90)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_models(options.build.resolve(), options.architecture, Path(folder))
    print()
    print_stages(options.build, options.architecture)


if __name__ == "__main__":
    main()
