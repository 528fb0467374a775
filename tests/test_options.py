"""The flags and the verbs' keywords both follow from the declared options."""

import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest

import sentivote
from sentivote import InputError


@pytest.mark.parametrize("command", ["label", "retry", "fuse", "train", "score", "report", "review export"])
def test_a_verb_and_its_command_take_the_same_options(command, sentivote_cli, capsys):
    with pytest.raises(SystemExit):
        sentivote_cli(*command.split(), "--help")
    shown = capsys.readouterr().out
    for name, parameter in inspect.signature(
        getattr(sentivote, command.replace(" ", "_"))
    ).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY and name != "confirm":
            assert ("--set" if name == "options" else "--" + name.replace("_", "-")) in shown


def test_a_signature_shows_the_defaults():
    assert inspect.signature(sentivote.label).parameters["tolerance"].default == 0.02
    assert "tolerance: the share" in sentivote.label.__doc__


def test_a_verb_refuses_an_option_that_it_does_not_use():
    with pytest.raises(InputError, match="score has no option 'consensus'"):
        sentivote.score("model", "in.csv", consensus="learned")


def test_help_lists_what_can_be_chosen_and_loads_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "sentivote", "--help"], capture_output=True, text=True
    )
    assert all(name in shown.stdout for name in ("textblob", "majority", "tfidf"))
    assert not any(name in shown.stderr for name in ("numpy", "pydantic"))


@pytest.mark.parametrize("budget", ["1e308", "inf", "nan", "-1", "ten"])
def test_a_budget_that_is_no_sum_of_money_is_named(sentivote_cli, budget):
    status, _, message = sentivote_cli("label", "in.csv", f"--budget={budget}")
    assert (status, "'budget'" in message) == (2, True)


def test_a_console_that_lacks_a_script_gets_escapes():
    Path("in.csv").write_text("Отзыв\nХорошая лампа\n", encoding="utf-8")
    command = [sys.executable, "-m", "sentivote", "quote", "in.csv", "--labelers", "vader"]
    shown = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}, check=True
    )
    assert rb"\u041e" in shown.stdout
