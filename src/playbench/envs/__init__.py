"""Any game as a Gymnasium or PettingZoo environment."""

try:
    from playbench.envs.hidden_rules import hidden_rules_env, hidden_rules_vector_env
    from playbench.envs.multi_agent import pettingzoo_env, pettingzoo_parallel_env
    from playbench.envs.single_agent import gymnasium_env
except ModuleNotFoundError as error:
    if (error.name or "").partition(".")[0] != "gymnasium":
        raise
    raise ModuleNotFoundError(
        'playbench.envs needs Gymnasium. In your clone of Playbench, run: pip install -e ".[envs]"',
        name=error.name,
    ) from None

__all__ = ["gymnasium_env", "hidden_rules_env", "hidden_rules_vector_env", "pettingzoo_env", "pettingzoo_parallel_env"]
