"""The command loads the system's libvips, and Python that of pyvips-binary, so both are tested."""

import shlex

import crosswarp as cw
import pytest


class ByCommand:
    def __init__(self, command):
        self.command = command

    def __call__(self, source, output, expression="pixel", **options):
        assert self.command.output(self.line(source, output, expression, options)) == ""

    def error(self, source, output, expression="pixel", wrong_call=False, **options):
        line = self.line(source, output, expression, options)
        return self.command.error(line, status=2 if wrong_call else 1)

    @staticmethod
    def line(source, output, expression, options):
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        return shlex.join(["image", *flags, f"--expr={expression}", "--", source, output])


class ByPython:
    def __call__(self, source, output, expression="pixel", **options):
        assert cw.image.process(source, output, expression, **options) is None

    def error(self, source, output, expression="pixel", wrong_call=False, **options):
        with pytest.raises(cw.Error) as caught:
            self(source, output, expression, **options)
        assert isinstance(caught.value, cw.LaunchError) == wrong_call
        return str(caught.value)


@pytest.fixture(params=["command", "python"])
def process(request, crosswarp):
    return ByCommand(crosswarp) if request.param == "command" else ByPython()
