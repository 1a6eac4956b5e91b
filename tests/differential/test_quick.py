from tests.differential.trial import Tally, run_trial


def test_random_queries_equal_duckdb_and_most_are_routed(tmp_path):
    total = Tally()
    for seed in range(15):
        total.add(run_trial(seed, tmp_path))
    assert not total.differences, "\n\n".join(total.differences)
    assert total.routed_share > 0.5
