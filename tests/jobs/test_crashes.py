from bench import faults


def test_kills_at_random_moments_lose_nothing(tmp_path):
    assert faults.run(tmp_path, kills=6, seed=1, model=False) == []
