"""Follow a page of the manual as its reader would."""

import os
import re
import shlex

from metricfuse.cli import main
from running import ROOT, metricfuse_run


def follow(page, capsys):
    """Run a tutorial's blocks in order. What a text block shows must have been printed."""
    names = {}
    for language, text in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        if language == "python":
            exec(text, names)
        elif language == "text":
            printed = " ".join(capsys.readouterr().out.split())
            assert all(" ".join(line.split()) in printed for line in text.splitlines()), printed
        else:
            for program, *arguments in map(shlex.split, text.splitlines()):
                if program == "cd":
                    os.chdir(*arguments)
                elif arguments[0] == "run":
                    metricfuse_run(".", *arguments[1:])
                else:
                    main(arguments)
