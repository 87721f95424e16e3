"""The front end's code: the modules in js/ linked into one script, its styles, and BokehJS."""

import gzip
import re
from functools import cache
from importlib import metadata, util
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel has js/ inside the package; a checkout has it beside the package.
_FOLDER = _PACKAGE / "js" if (_PACKAGE / "js").is_dir() else _PACKAGE.parent / "js"
_TAB_INDEX = (_FOLDER / "tabs" / "index.js").resolve()
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE)
# Type annotations and indentation are a third of the script, which a notebook may save with each widget.
_UNREAD = re.compile(r"/\*\*.*?\*/|^ +", re.MULTILINE | re.DOTALL)


@cache
def script(entry: str, tabs: tuple[str, ...]) -> str:
    """One ES module holding an entry point and all it imports, since a blob URL cannot import by path.

    Modules may use `import { names } from "./path.js"`, and `export` before a declaration.
    There is no file tabs/index.js: that module is made here, from the names of the `tabs`.
    """
    scopes: dict[Path, str] = {}
    parts = []

    def linked(path: Path) -> str:
        source = _tab_index(tabs) if path == _TAB_INDEX else path.read_text(encoding="utf-8")
        return _IMPORT.sub(lambda match: f"const {match[1]} = {scope((path.parent / match[2]).resolve())};", source)

    def scope(path: Path) -> str:
        if path not in scopes:
            source = linked(path)
            names = ", ".join(name for _, name in _EXPORT.findall(source))
            body = _EXPORT.sub(r"\1", source)
            scopes[path] = f"module{len(scopes)}"
            parts.append(f"const {scopes[path]} = (() => {{\n{body}return {{ {names} }};\n}})();\n")
        return scopes[path]

    main = linked(_FOLDER / entry)
    return _UNREAD.sub("", "".join([*parts, main]))


def _tab_index(tabs: tuple[str, ...]) -> str:
    imports = "".join(f'import {{ {name}Tab }} from "./{name}.js";\n' for name in tabs)
    builders = ", ".join(f"{name}: {name}Tab" for name in tabs)
    return f"{imports}export const TABS = {{ {builders} }};\n"


@cache
def styles(*extra: str) -> str:
    """The app's style sheets, then any others named."""
    names = ("base", "controls", "marks", "tabs", "evidence", "disclosure", "forest", "rules", *extra)
    return "\n".join((_FOLDER / "styles" / f"{name}.css").read_text(encoding="utf-8") for name in names)


@cache
def bokeh_version() -> str:
    return metadata.version("bokeh")


@cache
def bokeh_library() -> bytes:
    """BokehJS from the installed wheel, gzipped. Bokeh's Python side is slow to import, and is not needed."""
    spec = util.find_spec("bokeh")
    assert spec and spec.origin, "bokeh is a dependency"
    path = Path(spec.origin).parent / "server" / "static" / "js" / "bokeh.min.js"
    return gzip.compress(path.read_bytes(), compresslevel=5, mtime=0)
