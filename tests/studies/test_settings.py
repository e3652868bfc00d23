"""How a study's settings are named, and what each starts from."""

from pathlib import Path

from agents.studies.study import Study
from agents.training.plan import plan_new_run

LONG_KEYS = """grid:
  ppo.gae_lambda: [0.1, 0.2]
  optimizer.muon_learning_rate: [0.011]
  optimizer.muon_weight_decay: [0.011]
  optimizer.muon_momentum: [0.81]
  env.exploring_starts: [0.25]
"""


def jobs_of(text):
    Path("s.yaml").write_text(text)
    return Study("s.yaml", Path("out")).grid_jobs()


def test_settings_that_differ_only_early_in_a_long_name_get_their_own_folders():
    rest = "muon_learning_rate=0.011,muon_weight_decay=0.011,muon_momentum=0.81,exploring_starts=0.25/seed-0"
    assert [job.name for job in jobs_of(LONG_KEYS)] == [f"gae_lambda=0.1,{rest}", f"gae_lambda=0.2,{rest}"]
    names = {job.name for job in jobs_of(f"variants: {{{'é' * 140}: }}\n{LONG_KEYS}")}
    assert len(names) == 2 and all(len(name.encode()) < 200 for name in names)


def test_a_study_of_an_earlier_release_keeps_its_shortened_folder():
    whole = "optimizer.muon_learning_rate=0.011,optimizer.muon_weight_decay=0.011,optimizer.muon_momentum=0.81"
    earlier = f"{whole},env.exploring_starts=0.25"[-100:]
    Path("out", earlier, "seed-0").mkdir(parents=True)
    assert jobs_of(LONG_KEYS)[0].name == f"{earlier}/seed-0"


def test_each_variant_can_start_from_its_own_base():
    Path("mine.yaml").write_text("network: {width: 7}")
    variants = "variants:\n  ppo:\n  dqn: {base: dqn, dqn.tau: 0.5}\n  mine: {base: mine.yaml}"
    ppo, dqn, mine = (job.plan.config for job in jobs_of(f"overrides: {{total_steps: 1M, ppo.epochs: 2}}\n{variants}"))
    assert ppo == plan_new_run("quickstart", ["total_steps=1M", "ppo.epochs=2", "threads=1"]).config
    assert dqn == plan_new_run("dqn", ["total_steps=1M", "dqn.tau=0.5"]).config
    assert (mine.network.width, mine.settings.epochs) == (7, 2)
