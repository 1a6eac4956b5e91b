"""Runs every *.test file under this folder. Each query is one test; a file is one project and one process.

A directive starts a line, and its text runs until the next directive. Lines that start with # are comments.

    include fixtures/NAME   the directives of fixtures/NAME.fixture
    setup                   SQL for an empty DuckDB; each table that it leaves becomes NAME.parquet
    config                  text for galena.yaml, added to any before it; `tables:` is filled in if it is missing
    statement               SQL that both engines run, such as SET
    query                   SQL whose names, types, rows and order must be DuckDB's on the raw files

A query needs `answered_by` or `error`, and may have the others:

    ----                    its rows in order, cells parted by tabs; NULL and (empty) stand for those values
    answered_by ROUTE       source, index, hybrid or any; or every index read: sales(region, day), stock(day);
                            or both: hybrid sales(region, day)
    error TEXT              both engines must fail, and Galena's message must hold TEXT
    explain TEXT            the output of `galena explain` must hold TEXT; may be repeated

Order is checked in the output columns that ORDER BY names. If it names anything else, or the query has a LIMIT, it
must leave no ties.
"""

import re
import tempfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pytest

from tools.harness import Failure, Oracle, Project

HERE = Path(__file__).parent
DIRECTIVE = re.compile(r"(include|setup|config|statement|query|----|answered_by|error|explain)(?: +(.*))?")


@dataclass
class Directive:
    word: str
    line: int
    lines: list[str]

    @property
    def text(self):
        return "\n".join(self.lines).strip("\n")


@dataclass
class Case:
    sql: str
    line: int
    expectations: list[Directive] = field(default_factory=list)


def read_directives(path):
    directives = []
    for number, line in enumerate(path.read_text().split("\n"), start=1):
        if line.startswith("#") or not (line or directives):
            continue
        match = DIRECTIVE.fullmatch(line)
        if match and match[1] == "include":
            directives += read_directives(HERE / f"{match[2].split()[0]}.fixture")
        elif match:
            directives.append(Directive(match[1], number, [match[2] or ""]))
        elif directives:
            directives[-1].lines.append(line)
        else:
            raise ValueError(f"{path}:{number}: expected a directive")
    return directives


def show_cell(cell):
    if cell is None or cell == "":
        return "NULL" if cell is None else "(empty)"
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


def pytest_collect_file(parent, file_path):
    return SqlFile.from_parent(parent, path=file_path) if file_path.suffix == ".test" else None


class SqlFile(pytest.File):
    def collect(self):
        self.texts = {"setup": [], "config": []}
        self.cases = []
        for directive in read_directives(self.path):
            if directive.word in self.texts:
                self.texts[directive.word].append(directive.text)
            elif directive.word == "statement":
                self.cases.append(Case(directive.text, directive.line, [Directive("answered_by", 0, ["any"])]))
            elif directive.word == "query":
                self.cases.append(Case(directive.text.removesuffix(";"), directive.line))
            else:
                self.cases[-1].expectations.append(directive)
        for position, case in enumerate(self.cases):
            yield SqlTest.from_parent(self, name=f"line{case.line}", position=position)

    def setup(self):
        folder = tempfile.TemporaryDirectory()
        self.addfinalizer(folder.cleanup)
        config, sql = "\n".join(self.texts["config"]), "\n;\n".join(self.texts["setup"])
        self.project = Project.create(Path(folder.name), config, sql).build()
        self.oracle = Oracle.of_project(self.project.folder)
        self.got = self.project.ask([case.sql for case in self.cases])
        self.expected = [self.oracle.ask(case.sql) for case in self.cases]

    @cached_property
    def index_labels(self):
        indexes = self.project.indexes().items()
        return {name: f"{name.rpartition('/')[0]}({', '.join(index['columns'])})" for name, index in indexes}


class SqlTest(pytest.Item):
    def __init__(self, *, position, **arguments):
        super().__init__(**arguments)
        self.position = position
        self.case = self.parent.cases[position]

    def runtest(self):
        got, expected = self.parent.got[self.position], self.parent.expected[self.position]
        words = {expectation.word for expectation in self.case.expectations}
        self.require(words & {"answered_by", "error"}, "a query needs `answered_by` or `error`")
        self.require(isinstance(got, Failure) == ("error" in words), f"unexpected answer: {got}")
        problem = self.parent.oracle.compare(self.case.sql, got, expected)
        self.require(not problem, problem)
        for expectation in self.case.expectations:
            text = expectation.text
            match expectation.word:
                case "error":
                    self.require(text and text in got.message, f"the message lacks {text!r}: {got.message}")
                case "explain":
                    self.require(text and text in self.explanation, f"explain lacks {text!r}:\n{self.explanation}")
                case "answered_by":
                    self.check_route(got, text)
                case "----":
                    rows = "\n".join("\t".join(map(show_cell, row)) for row in got.rows)
                    self.require(rows == text, f"rows:\n{rows}\nexpected:\n{text}")

    def check_route(self, got, text):
        labels = set(re.findall(r"\w+\([^)]*\)", text))
        kind = "index" if "(" in text.split()[0] else text.split()[0]
        read = {self.parent.index_labels[name] for name in got.indexes} if labels else set()
        if kind not in (got.route, "any") or read != labels:
            self.require(False, f"answered by {got.route} {sorted(read)}, expected {text}\n{self.explanation}")

    @cached_property
    def explanation(self):
        return self.parent.project.run("explain", self.case.sql).stdout

    def require(self, condition, problem):
        if not condition:
            pytest.fail(f"{self.path}:{self.case.line}\n{self.case.sql}\n{problem}", pytrace=False)

    def reportinfo(self):
        return self.path, self.case.line - 1, f"{self.path.name}:{self.case.line}"
