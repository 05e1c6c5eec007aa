"""A name from outside the repository remembers its package, and its name within that."""

import pytest

from tests.graph.marked import graph_of


@pytest.mark.parametrize(
    ("path", "code", "origin"),
    [
        ("a.py", "from mail.smtp import Relay as R\ndef f(r: R):\n    r.send()\n", ("mail.smtp", "Relay.send")),
        ("a.py", "def f(text: str):\n    text.send()\n", ("", "")),
        ("a.py", "try: from fast import send\nexcept ImportError: from slow import send\nsend()\n", ("", "")),
        ("a.ts", 'import { Relay } from "@post/mail";\nnew Relay().send();\n', ("@post/mail", "Relay.send")),
        ("a.js", 'const post = require("mail");\npost.send();\n', ("mail", "send")),
        ("a.go", 'package a\nimport "net/mail"\nfunc f(r *mail.Relay) { r.send() }\n', ("net/mail", "Relay.send")),
        ("A.java", "import org.mail.Relay;\nclass A { void f(Relay r) { r.send(); } }\n", ("org.mail", "Relay.send")),
        ("src/lib.rs", "use mail::smtp::Relay;\nfn f(r: Relay) { r.send(); }\n", ("mail", "smtp.Relay.send")),
        ("src/lib.rs", "fn f() { u32::send(); }\n", ("", "")),
    ],
)  # fmt: skip
def test_a_call_into_a_library_knows_where_it_goes(path, code, origin):
    graph = graph_of({path: code})
    file = graph.files[path]
    index, _ = file.sites_named["send"][-1]
    called = graph.resolver.evaluate(file, index)
    assert (called.package, called.qualified) == origin
