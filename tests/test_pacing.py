from inspector.pacing import paced


def test_a_walk_pauses_after_each_stretch_and_loses_nothing():
    seen = []
    for item in paced([0, None, 2, 3, 4], lambda: seen.append("pause"), every=2):
        seen.append(item)
    assert seen == [0, None, "pause", 2, 3, "pause", 4, "pause"]
