"""The errors, and the checker's findings."""

import json
import warnings
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Finding:
    """All that the checker found of one kind at one source line, or at one pair of lines."""

    kind: str
    severity: str
    kernel: str
    location: str
    other_location: str
    array: str
    message: str
    count: int


class Error(Exception):
    """The base of all of Crosswarp's errors."""


class CompileError(Error):
    """The source is wrong, unsupported or beyond a limit."""


class LaunchError(Error, ValueError):
    """The call is wrong: its arguments, sizes, kernel name or device."""


class KernelFault(Error):
    """A running kernel did something wrong. `findings` is empty unless the checker found it."""

    findings: tuple[Finding, ...] = ()

    def to_json(self) -> str:
        """The findings, as an array of objects."""
        return json.dumps([asdict(finding) for finding in self.findings])


class KernelWarning(UserWarning):
    """The checker found something that is harmless on today's GPUs. It is in `findings`."""

    findings: tuple[Finding, ...] = ()


def check_fault(message: str, findings: str) -> KernelFault:
    fault = KernelFault(message)
    fault.findings = _from_json(findings)
    return fault


def issue_warning(findings: str) -> None:
    parsed = _from_json(findings)
    warning = KernelWarning(parsed[0].message)
    warning.findings = parsed
    warnings.warn(warning, stacklevel=2)


def _from_json(findings: str) -> tuple[Finding, ...]:
    return tuple(Finding(**fields) for fields in json.loads(findings))
