"""Lists a C# checkout's call sites as Roslyn binds them, for calls.py. It needs the .NET SDK's `dotnet`.

    python benchmarks/graph/csharp_calls.py ROOT

Nothing is restored or built: each project's sources are bound against the newest framework and the projects
that it refers to. So a call that depends on a package or on generated code is not judged.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def newest(folder):
    return max(folder.iterdir(), key=lambda path: int(path.name.partition(".")[0]))


def main(root, scratch):
    listed = subprocess.run(["dotnet", "--list-sdks"], capture_output=True, text=True, check=True).stdout
    home = Path(listed.splitlines()[-1].partition("[")[2].rstrip("]")).parent
    roslyn = newest(home / "sdk") / "Roslyn/bincore"
    framework, web = (newest(home / f"packs/Microsoft.{name}.App.Ref") for name in ("NETCore", "AspNetCore"))
    libraries = sorted(roslyn.glob("Microsoft.CodeAnalysis*.dll"))
    for library in libraries:
        (scratch / library.name).symlink_to(library)
    runtime = {"name": "Microsoft.NETCore.App", "version": framework.name}
    (scratch / "calls.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {"framework": runtime}}))
    references = [f"-r:{path}" for path in (*framework.glob("ref/*/*.dll"), *libraries)]
    source, program = Path(__file__).with_suffix(".cs"), scratch / "calls.dll"
    compile_it = [
        "dotnet",
        roslyn / "csc.dll",
        "-nologo",
        "-nowarn:1701",
        f"-out:{program}",
        *references,
        source,
    ]
    subprocess.run(compile_it, stdout=sys.stderr, check=True)
    subprocess.run(["dotnet", program, root, framework / "ref", web / "ref"], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), Path(folder))
