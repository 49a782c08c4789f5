"""Lets code import libraries that a page lacks, as long as it computes nothing with them."""

import sys
from collections.abc import Collection
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, NoReturn

_CONVERSIONS = "iter contains index int float str format"
_OPERATORS = "add sub mul truediv floordiv mod pow matmul lshift rshift and or xor"


class AbsentError(RuntimeError):
    """Something that the page does not have was needed."""


class Absent:
    """A library's function or class, or whatever was made with one.

    It serves as a decorator, a base class or an annotation. Used as data, it raises AbsentError.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> Any:
        if name in ("__array__", "__array_interface__", "__array_struct__"):
            self._fail()
        return _attribute(self._name, name)

    def __call__(self, *arguments: Any, **_: Any) -> Any:
        is_decorating = len(arguments) == 1 and isinstance(arguments[0], FunctionType | type)
        return arguments[0] if is_decorating else self

    def __mro_entries__(self, _bases: tuple[Any, ...]) -> tuple[type]:
        return (_AbsentClass(self._name, (), {"__init_subclass__": lambda *_, **__: None}),)

    def __instancecheck__(self, _instance: object) -> bool:
        return False

    def _derive(self, *_: object) -> "Absent":
        return self

    def _fail(self, *_: object) -> NoReturn:
        raise AbsentError(f"A page does not have {self._name}.")


for _name in _CONVERSIONS.split():
    setattr(Absent, f"__{_name}__", Absent._fail)
for _name in ("getitem", "neg", "invert", "lt", "le", "gt", "ge"):
    setattr(Absent, f"__{_name}__", Absent._derive)
for _name in _OPERATORS.split():
    setattr(Absent, f"__{_name}__", Absent._derive)
    setattr(Absent, f"__r{_name}__", Absent._derive)


class _AbsentClass(type):
    def __getattr__(cls, name: str) -> Any:
        return _attribute(cls.__name__, name)


class PartialModule(ModuleType):
    """A package that has only what is put into it. The rest is `Absent`."""

    __path__ = ()  # type: ignore[assignment]

    def __getattr__(self, name: str) -> Any:
        return _attribute(self.__name__, name)


def _attribute(owner: str, name: str) -> Absent:
    if name.startswith("__"):
        raise AttributeError(name)
    return Absent(f"{owner}.{name}")


class _Finder:
    def __init__(self, libraries: Collection[str]) -> None:
        self._libraries = libraries

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        parent = sys.modules.get(name.rpartition(".")[0])
        is_absent = name in self._libraries or isinstance(parent, PartialModule)
        return ModuleSpec(name, self, is_package=True) if is_absent else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return PartialModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def allow_imports_of(libraries: Collection[str]) -> None:
    """By their top-level names. One that the page does have is imported as usual."""
    sys.meta_path.append(_Finder(libraries))
