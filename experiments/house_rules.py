"""The shipped `ppo` under house rules that it never met, and after fine-tuning: python -m experiments.house_rules."""

from pathlib import Path

from agents import evaluate, report, sweep

_HERE, _OUT = Path(__file__).parent, "runs/house_rules"


def main() -> None:
    sweep.main(["--config", str(_HERE / "studies/house_rules.yaml"), "--out", _OUT])
    report.main([_OUT, "--out", "report/house_rules"])
    for rules in ("bozo", _HERE / "rules/generous.yaml"):
        evaluate.main(["ppo", "greedy", "heuristic", "--rules", str(rules)])


if __name__ == "__main__":
    main()
