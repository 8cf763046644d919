"""Makes Python import a copy's code where an editable install names the original's."""

import os
import sys


def _redirect():
    original, copy = os.environ.get("OWNER_PROVE_ORIGINAL"), os.environ.get("OWNER_PROVE_COPY")
    if not original or not copy:
        return

    def moved(path):
        real = os.path.realpath(path) if path else ""
        if real != original and not real.startswith(original + os.sep):
            return path
        twin = copy + real[len(original):]
        # A virtual environment in the copy is a link to the original's.
        return path if os.path.realpath(twin) == real else twin

    class Finder:
        """Moves what the import hooks of editable installs find."""

        @classmethod
        def find_spec(cls, name, path=None, target=None):
            for finder in sys.meta_path[sys.meta_path.index(cls) + 1:]:
                find = getattr(finder, "find_spec", None)
                spec = find(name, path, target) if find else None
                if spec:
                    return cls.move(spec)
            return None

        @staticmethod
        def move(spec):
            if spec.has_location and moved(spec.origin) != spec.origin:
                from importlib.util import spec_from_file_location

                if not os.path.exists(moved(spec.origin)):
                    raise ModuleNotFoundError("No module named %r" % spec.name, name=spec.name)
                return spec_from_file_location(spec.name, moved(spec.origin))
            folders = list(spec.submodule_search_locations or [])
            if not spec.has_location and folders != [moved(folder) for folder in folders]:
                spec.submodule_search_locations = [moved(folder) for folder in folders]
            return spec

    sys.path[:] = [moved(path) for path in sys.path]
    usual = ("_frozen_", "_distutils", "_virtualenv")
    hooks = [f for f in sys.meta_path if not getattr(f, "__module__", "").startswith(usual)]
    if hooks:
        sys.meta_path.insert(sys.meta_path.index(hooks[0]), Finder)


def _run_the_one_that_this_hides():
    from importlib.machinery import PathFinder

    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != here])
    if spec:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


_redirect()
_run_the_one_that_this_hides()
