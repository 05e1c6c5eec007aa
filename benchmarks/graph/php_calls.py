"""Lists the calls that a PHP checkout's test suite really makes, for calls.py.

    python benchmarks/graph/php_calls.py ROOT [PHPUNIT ARGUMENT ...]

It needs `php` with Xdebug, `phpunit`, and PHP-Parser on the include path. Nothing is installed: the
checkout's classes load as its composer.json says, and libraries from the include path.

A site is a name that is written as a call on a line, and that Xdebug saw called from there. So code that the
tests do not run is left out, as are callbacks, computed names, magic methods, and the building of a class
that has no constructor. A site's targets are the methods that ran, and all that those override.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = Path(__file__).with_suffix(".php")
# Of each entry record in a trace: the function, and the file and line of its call, once.
DISTINCT_CALLS = '$3 == "0" && !seen[$6, $9, $10]++ { print $6 "\\t" $9 "\\t" $10 }'


def main(root, arguments, scratch):
    trace, calls, families = scratch / "trace", scratch / "calls.tsv", scratch / "families.json"
    os.mkfifo(trace)  # a whole trace takes gigabytes
    environment = os.environ | {"ROOT": str(root), "TRACE": str(trace), "FAMILIES": str(families)}
    with calls.open("w") as output:
        reader = subprocess.Popen(["awk", "-F\t", DISTINCT_CALLS, trace], stdout=output)
        with trace.open("w"):  # so the reader ends even if the tests never start
            phpunit = ["phpunit", "--bootstrap", PROGRAM, "--do-not-cache-result", *arguments]
            tracing = environment | {"XDEBUG_MODE": "trace"}
            subprocess.run(phpunit, cwd=root, env=tracing, stdout=sys.stderr, check=False)
        reader.wait()
    listing = ["php", "-d", "memory_limit=-1", PROGRAM, calls]
    subprocess.run(listing, env=environment | {"XDEBUG_MODE": "off"}, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), sys.argv[2:], Path(folder))
