"""Checks a game's and an agent's shapes by tracing them, so that a slip gets a message."""

import numbers

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, game_type, has_hook
from paxzero.game.functional import batched_policy, env_step
from paxzero.game.wrapped_networks import class_of


def check_game(env: Enviroment) -> None:
    """Compiled loops need results of known shapes, and a state that a move does not reshape."""
    name = type(env).__name__
    for method in ("num_actions", "max_num_steps"):
        count = getattr(env, method)()
        if not isinstance(count, numbers.Integral) or count < 1:
            raise UserError(f"{name}.{method} must give a positive Python int, not {count!r}.")

    reward_shape = game_type(env).value_shape

    def layout(game: Enviroment, attribute: str) -> object:
        leaves, structure = jax.tree.flatten(vars(game).get(attribute))
        return structure, [getattr(leaf, "shape", leaf) for leaf in leaves]

    def trace(env: Enviroment) -> None:
        match env_step(env, jnp.int32(0)):
            case (Enviroment() as stepped, reward):
                pass
            case _:
                raise UserError(f"{name}.step must end with `return self, reward`.")
        if game_type(env).num_players == 1 and jnp.shape(reward) == (1,):
            reward = reward[0]
        for method in ("observation", "canonical_observation", "invalid_actions"):
            if not hasattr(result := getattr(env, method)(), "shape"):
                raise UserError(f"{name}.{method} must give an array, not {type(result).__name__}.")
        if has_hook(env, "action_features"):
            shape = jnp.shape(env.action_features())
            if shape[:1] != (env.num_actions(),):
                raise UserError(
                    f"{name}.action_features must give an array of shape ({env.num_actions()}, "
                    f"features), with a row for each action, not {shape}."
                )
        if has_hook(env, "chance_probabilities"):
            shape = jnp.asarray(env.chance_probabilities()).shape
            if len(shape) != 1 or not shape[0]:
                raise UserError(
                    f"{name}.chance_probabilities must give one number for each outcome, not an "
                    f"array of shape {shape}."
                )
        changed = [
            f"self.{attribute}"
            for attribute in vars(stepped)
            if not attribute.endswith("_pytree_attributes")
            and layout(env, attribute) != layout(stepped, attribute)
        ]
        if changed:
            raise UserError(
                f"{name}.step changes the type or shape of {', '.join(changed)}. Whatever a move "
                "changes must be a JAX array of fixed shape: set it with jnp.array in reset."
            )
        for what, result, shape in (
            ("step must give a reward", reward, reward_shape),
            ("is_terminated must give a boolean", env.is_terminated(), ()),
            ("invalid_actions must give booleans", env.invalid_actions(), (env.num_actions(),)),
        ):
            if jnp.shape(result) != shape:
                raise UserError(f"{name}.{what} of shape {shape}, not {jnp.shape(result)}.")

    jax.eval_shape(trace, env)


def check_agent(agent: pax.Module, observation: jax.ShapeDtypeStruct, env: Enviroment) -> None:
    """An agent gives a logit for each action, and one value or one for each of three players."""
    num_actions, for_each = env.num_actions(), (2, *game_type(env).value_shape)
    batch = jax.ShapeDtypeStruct((2, *observation.shape), observation.dtype)
    logits, values = jax.eval_shape(lambda *both: batched_policy(*both)[1], agent, batch)
    if logits.shape != (2, num_actions) or (values.size != 2 and values.shape != for_each):
        raise UserError(
            f"{class_of(agent).__name__.lstrip('_')} does not fit this game: for 2 positions it "
            f"must give logits {(2, num_actions)} and values (2,), but gives {logits.shape} and "
            f"{values.shape}."
        )
