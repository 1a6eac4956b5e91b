"""Drives the `galena` program through its command line."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import yaml

from tools.harness.answers import Answer, Failure, Result, parse_reply
from tools.harness.oracle import Oracle, export_tables

REPOSITORY = Path(__file__).resolve().parents[2]
GALENA = Path(os.environ.get("GALENA", REPOSITORY / "build/bin/galena")).absolute()
HANG_SECONDS = 600


def run_galena(*arguments: object, check: bool = True, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs the program and captures its output. With `check`, a failure raises. `options` go to subprocess.run."""
    options.setdefault("timeout", HANG_SECONDS)
    options.setdefault("input", "")
    run = subprocess.run([str(GALENA), *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    if check and run.returncode != 0:
        raise AssertionError(f"galena {' '.join(map(str, arguments))} exited with {run.returncode}:\n{run.stderr}")
    return run


def read_named_queries(path: Path) -> list[tuple[str, str, str]]:
    """The name, route and SQL of each query that follows a line `-- name: NAME | route: ROUTE`."""
    _, *parts = re.split(r"^-- name: (\S+) \| route: (\w+).*\n", path.read_text(), flags=re.MULTILINE)
    return [(parts[at], parts[at + 1], parts[at + 2].strip().removesuffix(";")) for at in range(0, len(parts), 3)]


class Project:
    """A folder with a galena.yaml."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def create(cls, folder: Path, config: str | dict[str, Any], sql: str = "") -> Self:
        """Writes `config` and the tables that `sql` makes. A config without `tables` is given those tables."""
        folder.mkdir(parents=True, exist_ok=True)
        names = export_tables(folder, sql) if sql else []
        text = config if isinstance(config, str) else yaml.safe_dump(config, sort_keys=False, width=1000)
        if names and not re.search(r"^tables:", text, flags=re.MULTILINE):  # appended, so lines keep their numbers
            text += "\n" + yaml.safe_dump({"tables": {name: {"path": f"{name}.parquet"} for name in names}})
        (folder / "galena.yaml").write_text(text)
        return cls(folder)

    def run(self, *arguments: object, check: bool = True, **options: Any) -> subprocess.CompletedProcess[str]:
        return run_galena("-C", self.folder, *arguments, check=check, **options)

    def build(self, *arguments: object) -> Self:
        self.run("build", *arguments)
        return self

    def status(self) -> Any:
        return json.loads(self.run("status", "--format", "json").stdout)

    def indexes(self) -> dict[str, Any]:
        """Each index in `status`, by the name that routes use, such as "sales/3"."""
        return {
            f"{model['name']}/{str(index['id']).rpartition('/')[2]}": index
            for model in self.status()["models"]
            for index in model["indexes"]
        }

    def ask(self, statements: Sequence[str], *flags: str, timeout: float = HANG_SECONDS) -> list[Answer]:
        """Runs the statements in one process. After a crash or hang, each half runs in a process of its own."""
        with tempfile.NamedTemporaryFile("w", suffix=".sql") as script:
            script.writelines(f"{statement}\n;\n" for statement in statements)
            script.flush()
            command = ("query", "-f", script.name, "--format", "json", "--keep-going", *flags)
            try:
                run = self.run(*command, check=False, timeout=timeout)
                lines = [line for line in run.stdout.split("\n") if line]
                if run.returncode >= 0 and len(lines) == len(statements):
                    return [parse_reply(line) for line in lines]
                ending = f"exit status {run.returncode}, {len(lines)} answers: {run.stderr.strip()[-500:]}"
            except subprocess.TimeoutExpired:
                ending = f"no end after {timeout} seconds"
        if len(statements) > 1:
            half = len(statements) // 2
            answers = self.ask(statements[:half], *flags, timeout=timeout)
            answers += self.ask(statements[half:], *flags, timeout=timeout)
            if any(isinstance(answer, Failure) and answer.crashed for answer in answers):
                return answers
        return [Failure(ending, crashed=True)] * len(statements)

    def query(self, sql: str, *flags: str) -> Result:
        """The result of a statement that must succeed."""
        [answer] = self.ask([sql], *flags)
        if isinstance(answer, Failure):
            raise AssertionError(f"{sql}\nfailed: {answer.message}")
        return answer

    def check(self, sql: str, route: str = "index") -> Result:
        """Asserts that the answer is DuckDB's on the files as they are now, and that it came by `route`."""
        result = self.query(sql)
        if problem := Oracle.of_project(self.folder).check(sql, result):
            raise AssertionError(f"{sql}\n{problem}")
        if route not in (result.route, "any"):
            raise AssertionError(f"{sql}\nroute {result.route}, expected {route}\n{self.run('explain', sql).stdout}")
        return result
