"""Wraps methods of libraries without importing them: one that is not loaded yet is wrapped as it loads."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import wraps
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NamedTuple

Method = Callable[..., Any]


class Hook(NamedTuple):
    module: str
    owner: str
    method: str
    wrap: Callable[[Method], Method]


class Patches:
    """A set of hooks, and the import finder that applies them late."""

    def __init__(self, hooks: Iterable[Hook]) -> None:
        self._hooks: dict[str, list[Hook]] = {}
        for hook in hooks:
            self._hooks.setdefault(hook.module, []).append(hook)
        self._applied: list[tuple[type, str, object, Method]] = []
        self.missing: list[str] = []
        """A sentence for each hook that a loaded library has no place for. Whoever relies on the hooks must say so."""

    def install(self) -> None:
        self.missing = []
        sys.meta_path.insert(0, self)
        for name in self._hooks.keys() & sys.modules.keys():
            self.apply(name, sys.modules[name])

    def restore(self) -> None:
        with suppress(ValueError):  # some fixtures put back an earlier sys.meta_path
            sys.meta_path.remove(self)
        while self._applied:
            owner, name, original, wrapper = self._applied.pop()
            # Someone who has patched over us still needs their patch. Our wrapper beneath it now only passes calls on.
            if vars(owner).get(name) is wrapper:
                setattr(owner, name, original)

    def apply(self, name: str, module: ModuleType) -> None:
        for hook in self._hooks[name]:
            owner = getattr(module, hook.owner, None)
            if isinstance(owner, type) and hook.method in vars(owner):
                method = getattr(owner, hook.method)
                # A mock in the method's place sends nothing, and its owner expects to find it there.
                if hasattr(method, "__get__"):
                    wrapper = wraps(method)(hook.wrap(method))
                    self._applied.append((owner, hook.method, vars(owner)[hook.method], wrapper))
                    setattr(owner, hook.method, wrapper)
            elif _has_moved(hook, module, owner):
                library = name.partition(".")[0]
                self.missing.append(
                    f"this version of {library} has no {name}.{hook.owner}.{hook.method}, which pytest-cachecheck "
                    f"hooks; upgrade pytest-cachecheck, or install an earlier {library}"
                )

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self._hooks:
            return None
        later = [finder for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader:
            spec.loader = _PatchingLoader(spec.loader, self)  # type: ignore[assignment]
        return spec


def _has_moved(hook: Hook, module: ModuleType, owner: object) -> bool:
    """Whether the library itself lacks the method, as opposed to a stand-in that a test has put in its place."""
    if owner is None:
        return isinstance(getattr(module, "__file__", None), str)
    return isinstance(owner, type) and owner.__module__.partition(".")[0] == hook.module.partition(".")[0]


class _PatchingLoader:
    def __init__(self, loader: Any, patches: Patches) -> None:
        self._loader = loader
        self._patches = patches

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        if self._patches in sys.meta_path:
            self._patches.apply(module.__name__, module)
