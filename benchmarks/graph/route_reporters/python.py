"""What a Python application says its routes are.

    python python.py flask|fastapi MODULE:APP [FOLDER]
    python python.py django SETTINGS [FOLDER]

FOLDER is where the application is imported from, if that is not the repository's root.
"""

import inspect
import json
import os
import sys
from importlib import import_module
from pathlib import Path

ROOT = Path.cwd()
VERBS = ("get", "post", "put", "patch", "delete")


def place(function):
    function = inspect.unwrap(function)
    try:
        file, (lines, first) = (
            Path(inspect.getsourcefile(function)).resolve(),
            inspect.getsourcelines(function),
        )
    except (TypeError, OSError):
        return None
    return [file.relative_to(ROOT).as_posix(), first + len(lines) - 1] if file.is_relative_to(ROOT) else None


def application(target):
    module, _, name = target.partition(":")
    return eval(name, vars(import_module(module)))


def flask(target):
    app = application(target)
    for rule in app.url_map.iter_rules():
        if rule.endpoint.rpartition(".")[2] != "static":
            view = app.view_functions[rule.endpoint]
            for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
                owner = getattr(view, "view_class", None)
                yield method, rule.rule, place(getattr(owner, method.lower()) if owner else view)


def fastapi(target):
    from fastapi.routing import iter_route_contexts

    for route in iter_route_contexts(application(target).routes):
        if handler := place(route.endpoint):
            yield from ((method, route.path, handler) for method in sorted(route.methods))


def django(settings):
    os.environ["DJANGO_SETTINGS_MODULE"] = settings
    import_module("django").setup()

    def walk(patterns, prefix):
        for pattern in patterns:
            path, view = prefix + str(pattern.pattern).lstrip("^"), pattern.callback
            if view is None:
                yield from walk(pattern.url_patterns, path)
            elif actions := getattr(view, "actions", None):
                # The REST framework repeats each route with a suffix such as `.json`.
                for method, name in () if "<format>" in path else actions.items():
                    yield method.upper(), path, place(getattr(view.cls, name))
            elif "format_suffix" not in path:
                yield "ANY", path, None if hasattr(view, "view_class") else place(view)

    return walk(import_module("django.urls").get_resolver().url_patterns, "/")


if __name__ == "__main__":
    framework, target, folder, *_ = *sys.argv[1:], "."
    os.chdir(folder)
    sys.path[0] = str(Path.cwd())
    print(json.dumps(list({"flask": flask, "fastapi": fastapi, "django": django}[framework](target))))
