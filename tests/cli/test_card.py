import pytest


def test_the_published_method_takes_its_options(command, examples):
    words = ["--method", "published", "--half-life", "7d", "--pseudo-placed", 5, "--loss-multiple", 5]
    assert command("card", examples / "card.csv", *words, "--format", "json").json["rows"][0][
        "rating"
    ] == pytest.approx(0.4905741515)


@pytest.mark.parametrize(
    ("name", "history", "bets"), [("today.csv", ["results.csv.gz"], True), ("card.csv", [], False)]
)
def test_piping_a_card_to_slate_gives_the_same_stakes(command, examples, tmp_path, name, history, bets):
    words = ["card", examples / name, *(f"--history={examples / file}" for file in history)]
    (tmp_path / "piped.csv").write_text(command(*words, "--format", "csv").out, encoding="utf-8")
    direct, piped = (
        [row["stake"] for row in command(*start, "--bankroll", 1000, "--format", "json").json["rows"]]
        for start in (words, ["slate", tmp_path / "piped.csv"])
    )
    assert direct == piped
    assert (sum(direct) > 0) == bets
