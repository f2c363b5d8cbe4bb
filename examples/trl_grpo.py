"""Train with TRL's GRPOTrainer. The options are those of GRPOConfig.

    python examples/trl_grpo.py --model MODEL --output_dir FOLDER --max_completion_length 8192

The SDK takes the server's address from environment variables: see docs/training.md.
"""

from trl.experimental.openreward import OpenRewardSpec


def training_spec():
    return OpenRewardSpec("GeneralReasoning/qg-discovery", split="train")


def total_reward(environments, **_):
    """Each episode's score, in either reward mode, or None to leave out one with a fault.

    The spec's own `reward_funcs` reads the last reward, which is right only in cumulative mode.
    """
    results = [[each for each in environment.metadata if each] for environment in environments]
    latest = [seen[-1] if seen else {"total_reward": 0.0} for seen in results]
    return [None if last.get("faulted") else last["total_reward"] for last in latest]


def main():
    from trl import GRPOConfig, GRPOTrainer, TrlParser

    parser = TrlParser(GRPOConfig)
    parser.add_argument("--model", required=True, help="A model whose chat template has tools.")
    config, options = parser.parse_args_and_config()
    spec = training_spec()
    trainer = GRPOTrainer(
        model=options.model,
        args=config,
        train_dataset=spec.train_dataset,
        environment_factory=spec.environment_factory,
        reward_funcs=total_reward,
    )
    trainer.train()


if __name__ == "__main__":
    main()
