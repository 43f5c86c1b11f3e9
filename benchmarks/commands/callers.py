"""One task, made through each interface. Each call returns the command's JSON."""

import ctypes
import json
import subprocess
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import kilochain
from benchmarks.commands.jobs import Options
from benchmarks.commands.simulated import Columns
from benchmarks.process import BenchmarkError

BUILD = Path(kilochain.__file__).parents[2]
WITH_A_RESULT = (0, 3)
Call = Callable[[], Any]


@dataclass(frozen=True)
class Task:
    command: str
    path: Path | None  # of the table, or of the run for `report`
    columns: Columns
    models: list[Path]
    options: Options

    def settings(self) -> Iterator[tuple[str, bool | int | str]]:
        for name, given in self.options.items():
            yield from ((name, each) for each in (given if isinstance(given, list) else [given]))


def in_shell(task: Task) -> Call:
    command: list[str | Path] = [
        BUILD / "kilochain",
        task.command,
        *filter(None, [task.path]),
        *task.models,
    ]
    for name, value in task.settings():
        command += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    prints_json = task.command != "report"

    def call() -> Any:
        done = subprocess.run(command + ["--json"] * prints_json, capture_output=True, text=True)
        if done.returncode not in WITH_A_RESULT:
            raise BenchmarkError(done.stderr)
        return json.loads(done.stdout) if prints_json else None

    return call


def in_c(task: Task) -> Call:
    """The table starts as arrays of doubles and of strings."""
    library = ctypes.CDLL(str(BUILD / "libkilochain.so"))
    library.kc_message.restype = ctypes.c_char_p
    arrays = [
        ("text", name, (ctypes.c_char_p * len(x))(*np.char.encode(x).tolist()), len(x))
        if x.dtype.kind == "U"
        else ("numbers", name, np.ctypeslib.as_ctypes(x), len(x))
        for name, x in task.columns.items()
    ]

    def run(function: str, *arguments: Any) -> None:
        passed = [str(x).encode() if isinstance(x, str | Path) else x for x in arguments]
        if getattr(library, f"kc_{function}")(*passed) not in WITH_A_RESULT:
            raise BenchmarkError(library.kc_message().decode())

    def call() -> Any:
        with ExitStack() as handles:

            def made(kind: str, function: str, *arguments: Any) -> Any:
                handle = ctypes.c_void_p()
                run(function, *arguments, ctypes.byref(handle))
                handles.callback(getattr(library, f"kc_{kind}_free"), handle)
                return handle

            table = made("table", "table_create", "data")
            for kind, name, cells, rows in arrays:
                run(f"table_add_{kind}", table, name, cells, ctypes.c_size_t(rows))
            options = made("options", "options_create")
            for name, value in task.settings():
                if name == "where":
                    table = made("table", "table_where", table, value)
                else:
                    run("options_add", options, name, "true" if value is True else str(value))
            if task.command == "report":
                return run("report", task.path, options)
            models = [made("model", "model_read", path) for path in task.models]
            several = (ctypes.c_void_p * len(models))(*models), ctypes.c_size_t(len(models))
            inputs = {
                "compare": [table, *several, options],
                "reject": [options],
                "columns": [table],
            }
            arguments = inputs.get(task.command, [table, *models, options])
            text = ctypes.c_char_p()
            run("result_json", made("result", task.command, *arguments), ctypes.byref(text))
            return json.loads(text.value or b"")

    return call


def in_python(task: Task) -> Call:
    """The table starts as a pandas DataFrame."""
    renamed = {"blocks": "bayesian_blocks", "knuth": "knuth_bins"}
    function = getattr(kilochain, renamed.get(task.command, task.command))
    data = [pd.DataFrame(task.columns)] if task.columns else []

    def call() -> Any:
        if task.command == "report":
            function(task.path)
            return None
        with warnings.catch_warnings(action="ignore", category=kilochain.ConvergenceWarning):
            return function(*data, *task.models, **task.options).to_dict()

    return call


CALLERS = {"command": in_shell, "C": in_c, "Python": in_python}
