"""HTTP routes as compact plain text, for a model or a pipe."""

from codewell.model.routes import RouteInfo, RoutesAnswer


def handler_of(route: RouteInfo) -> tuple[str, str, int]:
    """Its name if it has one, and where to read it."""
    if (symbol := route.symbol) is None:
        return "", route.file_path, route.line
    is_named = symbol.name not in (symbol.file_path, f"{route.method} {route.path}")
    return symbol.name if is_named else "", symbol.file_path, symbol.start_line


def routes_text(answer: RoutesAnswer) -> str:
    lines = []
    for route in answer.routes:
        name, path, line = handler_of(route)
        repo = route.repo if len(answer.snapshots) > 1 else ""
        words = route.method, route.path, repo, f"{path}:{line}", name, route.note and f"({route.note})"
        lines.append(" ".join(filter(None, words)))
    return "\n".join(lines) or "No routes."
