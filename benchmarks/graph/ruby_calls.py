"""Lists the calls that a Ruby repository's tests really make, by TracePoint. See calls.py.

Needs Ruby 3.3 or later as `ruby`, and the tests' gems on RUBYLIB. The suite runs in a copy of the checkout.

A site is a call, operator, `super`, `&:name` or `send(:name)` that is written in the repository and that
ran. Its targets are the methods that it reached and those that they override. `Cart.new` is a call of the
class. Left out are lines that no test runs, and calls that nobody wrote, such as `to_s` in a string.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TRACER = Path(__file__).with_suffix(".rb").resolve()


def suite(root):
    if any(root.glob("spec/**/*_spec.rb")):
        return ["-Ispec", "-rrspec/core", "-e", "RSpec::Core::Runner.run(['spec'])"]
    patterns = ("*_test.rb", "test_*.rb", "spec_*.rb")
    tests = sorted({str(path) for pattern in patterns for path in root.glob(f"test/**/{pattern}")})
    load_each = "ARGV.shift(ARGV.size).each { |path| begin; require path; rescue LoadError; warn $!; end }"
    return ["-Itest", "-e", load_each, *tests]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "checkout"
        shutil.copytree(sys.argv[1], root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        command = ["ruby", "-Ilib", f"-r{TRACER}", *suite(root)]
        subprocess.run(command, cwd=root, stdout=sys.stderr, check=False)  # a failing test made its calls too
        sys.stdout.write((root.parent / "calls.jsonl").read_text())
