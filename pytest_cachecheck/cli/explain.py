"""`explain`: a rule's own documentation, or a line on each rule."""

import argparse

from ..config import Settings
from ..rules import RULES, rule_named
from . import console


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="the name in brackets after `error` or `warning`")


def run(args: argparse.Namespace, settings: Settings) -> int:
    if args.rule is None:
        width = max(map(len, RULES))
        console.write("\n".join(f"{slug:<{width}}  {rule.effect:<8}  {rule.summary}" for slug, rule in RULES.items()))
    else:
        rule = rule_named(args.rule)
        console.write(f"{rule.slug} ({rule.effect})\n\n{rule.doc}")
    return 0
