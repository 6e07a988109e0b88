"""The errors."""


class Error(Exception):
    """The base of all of Crosswarp's errors."""


class CompileError(Error):
    """The source is wrong, unsupported or beyond a limit."""


class LaunchError(Error, ValueError):
    """The call is wrong: its arguments, sizes, kernel name or device."""


class KernelFault(Error):
    """A running kernel did something wrong."""
