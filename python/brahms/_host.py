"""The script that `--python FILE` starts. The binary carries it, with the rest of this folder."""

import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("brahms needs Python 3.9 or later; BRAHMS_PYTHON can name one")

import os
from importlib.util import module_from_spec, spec_from_file_location

if __name__ == "__main__":
    folder = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != folder]

    # `import brahms` must give this copy, which matches the binary, whatever is installed.
    spec = spec_from_file_location("brahms", os.path.join(folder, "__init__.py"))
    assert spec and spec.loader
    sys.modules["brahms"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["brahms"])

    from brahms._files import serve_files

    serve_files(sys.argv[1:])
