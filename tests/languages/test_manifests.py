"""What manifests provide and require, and that each ecosystem's imports reach their provider's source."""

import random
from textwrap import dedent

import pytest

from codewell.graph.dependencies import Dependencies
from codewell.graph.graph import Graph, Neighbours
from codewell.languages.manifests import manifests_among, read_projects
from codewell.languages.table import LANGUAGES
from codewell.model.projects import version_allows
from tests.graph.marked import Texts


def projects_of(files):
    return read_projects({path: dedent(files[path]) for path in manifests_among(files)})


POM = """<?xml version="1.0" encoding="UTF-16"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">{}</project>"""
DEPENDENCY = "<dependencies><dependency><groupId>{}</groupId><artifactId>coins</artifactId>{}</dependency></dependencies>"

# The files, then what they provide and require. A `?` marks a requirement that is not passed on.
MANIFESTS = [
    ({"pyproject.toml": '[project]\nname="A.b"\nversion="1"\ndependencies=["C_d[x] ==2 ; os_name==\'nt\'", "e @ git+https://h/e"]\n[dependency-groups]\ndev=["f", {include-group="x"}]'}, "a-b 1", ["c-d ==2", "e", "?f"]),
    ({"pyproject.toml": '[tool.poetry]\nname="a"\n[tool.poetry.dependencies]\nb={version="^1.2"}\n[tool.poetry.group.t.dependencies]\nc="*"'}, "a", ["b ^1.2", "?c *"]),
    ({"setup.cfg": "[metadata]\nname = a\nversion = attr: a.v\n[options]\ninstall_requires =\n  b>=1\n  c"}, "a", ["b >=1", "c"]),
    ({"setup.py": "NEEDS = ['b==1']\nsetuptools.setup(name='a', version=read(), install_requires=NEEDS)"}, "a", ["b ==1"]),
    ({"requirements/dev.txt": "-r base.txt\nb==1.0 --hash=sha256:00\n-e git+https://h/c#egg=c\n# d\nhttps://h/e.whl"}, "", ["?b ==1.0", "?c"]),
    ({"package.json": '{"name":"@a/b","version":"1.0.0","dependencies":{"x":"npm:@c/d@^2"},"devDependencies":{"e":"1.0.0"}}'}, "@a/b 1.0.0", ["@c/d ^2", "?e 1.0.0"]),
    ({"examples/one/package.json": '{"name":"react","dependencies":{"e":"*"}}', "tests/broken/package.json": "{"}, "", ["?e *"]),
    ({"go.mod": "module h/a/v2 // note\nrequire (\n\th/b v1.2.0 // indirect\n\th/c v1.0.0\n)\nreplace h/c => h/fork v1.1.0"}, "h/a", ["h/b v1.2.0", "h/fork v1.1.0"]),
    ({"Cargo.toml": '[workspace.package]\nversion="3.0.0"\n[workspace.dependencies]\nx={package="b",version="1.2"}', "a/Cargo.toml": '[package]\nname="a"\nversion.workspace=true\n[dependencies]\nx.workspace=true\n[target.unix.dev-dependencies]\nc="=2.0.0"'}, "a 3.0.0", ["b ^1.2", "?c =2.0.0"]),
    ({"a/pom.xml": POM.format("<parent><groupId>g</groupId><version>2</version></parent><artifactId>a</artifactId><properties><v>1.5</v></properties>" + DEPENDENCY.format("${project.groupId}", "<version>${v}</version>"))}, "g:a 2", ["g:coins 1.5"]),
    ({"gradle.properties": "version=4.0", "settings.gradle": "rootProject.name = 'a'", "build.gradle.kts": 'group = "g"\nimplementation("g:b:1.0")\n// api("g:c:1")\ntestImplementation(group = "g", name = "d")', "gradle/libs.versions.toml": '[versions]\ne="2"\n[libraries]\ne={module="g:e",version.ref="e"}'}, "g:a 4.0", ["g:b 1.0", "?g:d", "g:e 2"]),
    ({"Directory.Packages.props": '<Project><ItemGroup><PackageVersion Include="B" Version="[2.0]"/></ItemGroup></Project>', "src/Acme.A.csproj": '<Project><PropertyGroup><Version>1.1</Version></PropertyGroup><ItemGroup><PackageReference Include="b"/><ProjectReference Include="..\\..\\c\\C.csproj"/></ItemGroup></Project>'}, "acme.a 1.1", ["b 2.0", "c"]),
    ({"composer.json": '{"name":"Acme/A","require":{"acme/b":"~1.2"},"require-dev":[]}'}, "acme/a", ["acme/b ~>1.2"]),
    ({"x.gemspec": 'Gem::Specification.new do |s|\n  s.name = "a"\n  s.add_dependency("b", "~> 1.2")\n  s.add_development_dependency "c"\nend', "Gemfile": "gemspec\ngem 'd', git: 'h'\n# gem 'e'"}, "a", ["b ~> 1.2", "?c", "?d"]),
]  # fmt: skip


@pytest.mark.parametrize(
    ("files", "provides", "requires"), MANIFESTS, ids=[[*row[0]][-1] for row in MANIFESTS]
)
def test_reading(files, provides, requires):
    found = projects_of(files)
    assert found.unreadable == ()
    assert "".join(f"{one.name} {one.version}".strip() for one in found.listed if one.name) == provides
    needs = [one for project in found.listed for one in project.requires]
    assert [f"{'' if one.is_passed_on else '?'}{one.name} {one.version}".strip() for one in needs] == requires


def test_a_damaged_manifest_is_read_or_reported():
    chance, reported = random.Random(7), 0
    for files, _, _ in MANIFESTS * 40:
        path = chance.choice(list(files))
        at, text = chance.randrange(len(files[path])), files[path]
        damage = chance.choice(["", "[", "]", "{", '"', "=", "\n", "<", "\0", "1", "null", "[]"])
        found = projects_of(files | {path: text[:at] + damage + text[at + chance.randrange(9) :]})
        assert all(type(one.name) is str and type(one.version) is str for one in found.listed)
        reported += bool(found.unreadable)
    assert reported > 100
    assert projects_of({"package.json": '{"name": 7}'}).unreadable[0].path == "package.json"


@pytest.mark.parametrize(
    ("wanted", "allowed", "other"),
    [
        ("==1.2", "1.2.0", "1.20"),
        ("==1.2.0", "1.2", "1.3"),
        ("==1.*", "1.9", "2.0"),
        ("v1.2.0", "v1.2.0", "main"),
        ("1.2.3-rc.1", "1.2.3-rc.1", "1.2.3"),
        ("^1.2.3", "1.9.0", "2.0.0"),
        ("^0.3.1", "0.3.7", "0.4.0"),
        ("~1.2.3", "1.2.9", "1.3.0"),
        ("~=1.4", "1.9", "2.0"),
        ("~> 1.4.2", "1.4.9", "1.5.0"),
        ("1.x", "1.4.0", "2.0.0"),
    ],
)
def test_versions(wanted, allowed, other):
    assert version_allows(wanted, allowed) and not version_allows(wanted, other)
    assert version_allows(">=1", other) and version_allows("", other)


# A library and its user. Each line that ends in `!` calls a function or method `count` of the library.
PAIRS = {
    "python namespace": (
        {"lib/pyproject.toml": '[project]\nname="coins"', "lib/src/acme/coins/__init__.py": "def count(): ..."},
        {"requirements.txt": "coins", "acme/kiosk.py": "from acme import coins\nimport acme.coins\ncoins.count() #!\nacme.coins.count() #!"},
    ),
    "typescript": (
        {"package.json": '{"name":"@acme/coins","exports":{".":"./dist/index.js","./sums":"./dist/sums.js"}}', "src/index.ts": 'export { count as default, count as tally } from "./sums"', "src/sums.ts": "export function count() {}"},
        {"package.json": '{"dependencies":{"@acme/coins":"*","old":"npm:@acme/coins@1"}}', "a.ts": 'import add from "@acme/coins"\nadd() //!', "b.ts": 'import { tally } from "old"\ntally() //!', "c.js": 'require("@acme/coins/sums").count() //!\nrequire("@acme/coins-two").count()'},
    ),
    "go": (
        {"go.mod": "module h.example/coins/v2", "go-sums/a.go": "package sums\ntype Purse struct{}\nfunc (Purse) count() {}\nfunc New() Purse { return Purse{} }"},
        {"go.mod": "module h.example/kiosk\nrequire h.example/coins/v2 v2.0.0", "main.go": 'package main\nimport "h.example/coins/v2/go-sums"\ntype till struct{ sums.Purse }\nfunc main() {\nsums.New().count() //!\ntill{}.count() //!\n}'},
    ),
    "rust": (
        {"Cargo.toml": '[package]\nname="acme-coins"', "src/lib.rs": "mod sums;\npub use sums::Purse;", "src/sums.rs": "pub struct Purse;\nimpl Purse { pub fn count(&self) {} }"},
        {"Cargo.toml": '[package]\nname="kiosk"\n[dependencies]\ncash={package="acme-coins",version="1"}', "src/main.rs": "use cash::Purse;\nfn pay(purse: Purse) {\npurse.count() //!\n}"},
    ),
    "java and kotlin": (
        {"pom.xml": POM.format("<groupId>acme</groupId><artifactId>coins</artifactId>"), "src/com/acme/Purse.java": "package com.acme;\npublic class Purse { public void count() {} }"},
        {"build.gradle": "implementation 'acme:coins:1'", "A.java": "package kiosk;\nimport com.acme.*;\nclass A extends Purse { void pay() {\ncount(); //!\n} }", "B.java": "package com.acme;\nclass B { void pay(Purse p) {\np.count(); //!\n} }", "C.kt": "package kiosk\nimport com.acme.Purse\nfun pay() = Purse().count() //!"},
    ),
    "csharp": (
        {"Coins.csproj": "<Project/>", "Purse.cs": "namespace Acme.Coins;\npublic class Purse { }\npublic static class Sums { public static void count(this Purse purse) { } }"},
        {"Kiosk.csproj": '<Project><ItemGroup><PackageReference Include="Coins"/></ItemGroup></Project>', "A.cs": "using Acme.Coins;\nnamespace Acme.Kiosk;\nclass A { void Pay(Purse p) {\np.count(); //!\nCoins.Sums.count(p); //!\n} }"},
    ),
    "php": (
        {"composer.json": '{"name":"acme/coins"}', "src/Purse.php": "<?php\nnamespace Acme;\nclass Purse { public function count() {} }"},
        {"composer.json": '{"require":{"acme/coins":"*"}}', "a.php": "<?php\nuse Acme\\Purse;\nfunction pay(Purse $p) {\n$p->count(); //!\n}"},
    ),
    "ruby": (
        {"coins.gemspec": "", "lib/coins.rb": "module Coins\n  class Purse\n    def count; end\n  end\nend"},
        {"Gemfile": 'gem "coins"', "a.rb": "Coins::Purse.new.count #!\nclass Till < Coins::Purse\n  def pay\n    count #!\n  end\nend"},
    ),
}  # fmt: skip


@pytest.mark.parametrize("pair", PAIRS)
def test_calls_reach_the_provider_and_are_found_from_it(pair):
    library, user = PAIRS[pair]
    repos = {"library": library, "user": user}
    dependencies = Dependencies({name: projects_of(files).listed for name, files in repos.items()}, {})
    assert dependencies.dependents("library") == ["user"]
    links = {name: dependencies.links(name) for name in repos}
    graph = Graph(Texts(library), LANGUAGES, Neighbours("library", {"user": Texts(user)}, links))
    [count] = [symbol for file in graph.files.load(library) for symbol in file.named.get("count", ())]
    found = {(e.file.path, e.line) for e in graph.hop(count, "in").edges if e.kind == "calls" and not e.doubt}
    lines = ((path, *line) for path, text in user.items() for line in enumerate(text.split("\n"), 1))
    assert found == {(path, number) for path, number, text in lines if text.endswith("!")}


def test_an_example_does_not_pin_what_the_repository_itself_requires():
    files = {
        "examples/queue/requirements.txt": "coins==1.0\nqueue==3.0\n",
        "pyproject.toml": '[project]\nname="bank"\ndependencies=["coins>=2"]',
    }
    wanted = [(one.name, one.version) for project in projects_of(files).listed for one in project.requires]
    assert wanted == [("coins", ""), ("queue", "==3.0"), ("coins", ">=2")]
