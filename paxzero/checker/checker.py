"""Tests a game's class against the rules that training relies on."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

import jax
import numpy as np

from paxzero.checker.comparison import compare_rules
from paxzero.checker.findings import (
    HOOK_OF_RULE,
    ONLY_FOR_COMPILED_RULES,
    ONLY_FOR_PLAIN_RULES,
    ONLY_FOR_TWO_WITHOUT_CHANCE,
    CheckReport,
    Finding,
    Rule,
)
from paxzero.checker.hidden_information import check_hidden_information
from paxzero.checker.name_checks import check_names
from paxzero.checker.natural_checks import check_unused_methods, for_natural_rules
from paxzero.checker.observation_checks import SeenPositions
from paxzero.checker.plain_checks import check_plain_rules
from paxzero.checker.played_checks import check_playouts, check_reset
from paxzero.checker.self_play_checks import check_cell_targets, check_moves_remain
from paxzero.checker.speed import describe_costs, describe_gain
from paxzero.checker.symmetry_checks import check_symmetries
from paxzero.checker.traced_checks import check_by_tracing, describe_error
from paxzero.game.compiled_game import Enviroment, game_type, has_hook
from paxzero.game.functional import reset_env
from paxzero.game.move_values import is_natural
from paxzero.game.plain.errors import RulesError
from paxzero.game.plain.hosted_game import HostedGame
from paxzero.notation.explanations import commentary, own_view, remarks
from paxzero.notation.pictures import draw_board
from paxzero.notation.referee import Board, Referee
from paxzero.notation.written_moves import format_move, read_action
from paxzero.study.playouts import GameRunner, Playouts

_MOST_BATCHES = 64
_SECONDS_FOR_BATCHES = 2
_ABOUT_PLAIN_RULES_ALONE = (Rule.NO_CHANCE, *ONLY_FOR_PLAIN_RULES)
_OPENING_MOVES = 5
_TWINS_OF_A_GAME = 2
_PLAIN_GAMES = 6  # for the checks on plain rules, which take each position apart
_MOST_MOVES_SHOWN = 60


def check_rules(
    env: Enviroment, quick: bool = False, seed: int = 0, against: Enviroment | None = None
) -> CheckReport:
    """Look at the game's methods, then play random games. `quick` plays one batch, and no more."""
    env, applicable = reset_env(env), _applicable_rules(env)
    findings, batches, speaker = list(check_names(env)), list[Playouts](), _Speaker(env)
    if isinstance(env, HostedGame) and is_natural(env):
        findings += check_unused_methods(env.host.rules.game_class)
    try:
        if isinstance(env, HostedGame):
            findings += check_plain_rules(env.host, 1 if quick else _PLAIN_GAMES, seed)
        else:
            findings += check_by_tracing(env, quick)
        # The survey of natural rules has just played whole games, and checked their answers.
        if not _blocking(findings) and not (quick and is_natural(env)):
            batches = _check_by_playing(env, applicable, quick, seed, findings)
    except RulesError as error:
        findings.append(Finding(Rule.RUNS, error.detail, error.actions))
    if blocking := _blocking(findings):
        applicable = applicable[: applicable.index(blocking) + 1]
    speed = [describe_costs(env.host.costs)] if isinstance(env, HostedGame) else []
    if batches and not quick:
        findings += speaker.check(batches[0].moves(batches[0].moved[:, 0].sum(), 0))
    if batches and against is not None:
        comparison = compare_rules(env, against, seed)
        findings += filter(None, [comparison.finding])
        applicable.append(Rule.AGREES)
        speed.append(describe_gain(*comparison.seconds_per_move))
    findings = _plainest(list(map(for_natural_rules, findings)) if is_natural(env) else findings)
    return CheckReport(
        findings,
        [speaker.describe(finding) for finding in findings],
        [r for r in Rule if r in applicable or any(f.rule is r for f in findings)],
        num_games=sum(games.actions.shape[1] for games in batches),
        num_moves=sum(int(games.moved.sum()) for games in batches),
        speed=" ".join(speed),
    )


def _applicable_rules(env: Enviroment) -> list[Rule]:
    others = ONLY_FOR_COMPILED_RULES if env.RULES_RUN_ON_THE_HOST else ONLY_FOR_PLAIN_RULES
    not_for_its_type = () if game_type(env).is_classic else ONLY_FOR_TWO_WITHOUT_CHANCE
    rules = (rule for rule in Rule if rule not in (*others, *not_for_its_type, Rule.AGREES))
    return [rule for rule in rules if rule not in HOOK_OF_RULE or has_hook(env, HOOK_OF_RULE[rule])]


def _blocking(findings: Sequence[Finding]) -> Rule | None:
    """A broken rule after which no game can be played."""
    basic = (Rule.COMPILES, Rule.FIXED_SHAPES, *_ABOUT_PLAIN_RULES_ALONE)
    return next((f.rule for f in findings if f.rule in basic and f.severity == "failure"), None)


def _check_by_playing(
    env: Enviroment, rules: list[Rule], quick: bool, seed: int, findings: list[Finding]
) -> list[Playouts]:
    """Adds to `findings`, and returns the games."""
    runner, generator, seen = GameRunner(env), np.random.default_rng(seed), SeenPositions()
    batches = _random_games(runner, 1 if quick else _MOST_BATCHES, generator, seen)
    if not quick:
        _play_openings(runner, generator, seen)
    findings += check_playouts(env, batches)
    num_twins = 0 if _is_declared_public(env) else 1 if quick else _TWINS_OF_A_GAME
    twinned = [batches[0]] * num_twins
    hidden = [f for games in twinned for f in check_hidden_information(runner, games, generator)]
    findings += hidden or seen.findings  # a secret explains an incomplete observation too
    if Rule.RESET in rules:
        findings += check_reset(env, runner, batches[0])
    if Rule.SYMMETRIES in rules:
        findings += check_symmetries(env, runner, batches[0])
    if Rule.CELL_TARGETS in rules:
        findings += check_cell_targets(batches[0])
    if Rule.SELF_PLAY in rules:
        restricted = GameRunner(env, in_self_play=True)
        findings += check_moves_remain(env, restricted.play_randomly(generator))
    return batches


def _is_declared_public(env: Enviroment) -> bool:
    return has_hook(env, "has_perfect_information") and env.has_perfect_information()


def _random_games(
    runner: GameRunner, most_batches: int, generator: np.random.Generator, seen: SeenPositions
) -> list[Playouts]:
    batches = [runner.play_randomly(generator)]
    seen.add(batches[0])
    deadline = time.monotonic() + _SECONDS_FOR_BATCHES
    while len(batches) < most_batches and time.monotonic() < deadline:
        games = runner.play_randomly(generator)
        seen.add(games)
        # Only the first batch's positions are needed again.
        batches.append(
            games._replace(facts=games.facts._replace(canonical=None), final=batches[0].final)
        )
    return batches


def _play_openings(runner: GameRunner, generator: np.random.Generator, seen: SeenPositions) -> None:
    """Many short games, since it is early on that two games reach the same observation."""
    deadline = time.monotonic() + _SECONDS_FOR_BATCHES
    for _ in range(2 * _MOST_BATCHES):
        if not seen.findings and time.monotonic() < deadline:
            seen.add(runner.play_randomly(generator, _OPENING_MOVES))


def _plainest(findings: Sequence[Finding]) -> list[Finding]:
    """For each rule the gravest finding, and of those the one with the fewest moves."""

    def rank(finding: Finding) -> tuple[int, int]:
        return ("failure", "warning", "note").index(finding.severity), len(finding.moves or ())

    by_rule = ([finding for finding in findings if finding.rule is rule] for rule in Rule)
    return [min(found, key=rank) for found in by_rule if found]


class _Speaker:
    """Uses the game's own notation, which may itself be broken."""

    def __init__(self, env: Enviroment) -> None:
        self._env = env
        self._referee: Referee | None = None

    def check(self, actions: Sequence[int]) -> Iterator[Finding]:
        """Draw some of a game's boards, and read back its moves."""
        for ply, board in enumerate(self._boards(actions)):
            moves, method = tuple(actions[:ply]), "render"
            try:
                if has_hook(board.env, "render"):
                    draw_board(board)
                method = "board_view, commentary or remarks"
                if ply in (0, len(actions) // 2, len(actions)):
                    json.dumps([own_view(board), commentary(board), remarks(board)])
                method = "format_action or parse_action"
                if ply == len(actions):
                    return
                action = actions[ply]
                env = jax.device_put(board.env)
                written = (
                    format_move(board, action)
                    if board.is_chance
                    else str(env.format_action(action))
                )
                read = read_action(board, written)
            except Exception as error:
                yield Finding(Rule.NOTATION, describe_error(method, error), moves)
                return
            if (board.is_chance or has_hook(self._env, "format_action")) and read != action:
                detail = (
                    f"Action {action} is written {written!r}, which parse_action reads as {read}."
                )
                yield Finding(Rule.NOTATION, detail, moves)
                return

    def describe(self, finding: Finding) -> str:
        """The rule, what is wrong, and the moves that show it."""
        lines = [f"{finding.rule.value}. {finding.detail}"]
        for label, moves in (("Moves", finding.moves), ("And", finding.other_moves)):
            if moves is None:
                continue
            shown = moves[:_MOST_MOVES_SHOWN]
            if finding.rule in _ABOUT_PLAIN_RULES_ALONE:  # their moves are what `play` was given
                names = self._natural_names(shown) or [f"@{action}" for action in shown]
            else:
                names = self._names(shown, in_its_notation=finding.rule is not Rule.NOTATION)
            more = f" ... ({len(moves)} in all)" if shown != moves else ""
            lines.append(f"{label}: {' '.join(names) or 'start'}{more}")
        return "\n".join(lines)

    def _natural_names(self, actions: Sequence[int]) -> list[str]:
        if not isinstance(self._env, HostedGame):
            return []
        rules = self._env.host.rules
        return rules.move_names(actions, rules.new_game)

    def _names(self, moves: Sequence[int], in_its_notation: bool) -> list[str]:
        # If the notation fails, its own check reports that.
        with suppress(Exception):
            if in_its_notation:
                return list(map(format_move, self._boards(moves[:-1]), moves))
        count = self._env.num_actions()
        return [f"@{move - count * (move >= count)}" for move in moves]

    def _boards(self, actions: Sequence[int]) -> Iterator[Board]:
        """The start, and the board after each action."""
        self._referee = referee = self._referee or Referee(self._env, 1)
        yield (board := referee.start)
        for action in actions:
            yield (board := referee.play([board], [action])[0])
