"""Python, with pytest's conventions."""

from codewell.model.language import Conventions, Language, Naming, deferred

PYTHON = Language(
    "python",
    extensions="py pyi pyw",
    file_names="sconstruct sconscript",
    interpreters="python pypy uv",
    grammar="tree_sitter_python",
    extractor=deferred("codewell.languages.python.extractor:PythonExtractor"),
    rules=deferred("codewell.languages.python.rules:PythonRules"),
    review=deferred("codewell.languages.python.review:PythonReview"),
    routes=deferred("codewell.languages.python.routes:PythonRoutes"),
    naming=Naming(constructors=("__init__", "__new__")),
    embedded_in="notebook",
    conventions=Conventions(
        test_paths=(r"(?:^|/)conftest\.py$",),
        generated_paths=(r"_pb2(?:_grpc)?\.\w+$",),
        declaration_paths=(r"\.pyi$",),
        folder_stems=("__init__",),
        test_helpers=("conftest.py",),
        reversed_frames=(r'File "(?P<path>[^"\n]+)", line (?P<line>\d{1,9})',),
        dependency_folders=("site-packages", "dist-packages"),
    ),
)
