"""The report says what is odd about the ratings, by the rule that scoring reads them with."""


def ratings(*values):
    return {"ratings.csv": "user,item,rating\n" + "".join(f"u{n},x,{value}\n" for n, value in enumerate(values))}


STARS = [5, 4, 1, 4, 5, 3, 2, 5]


def test_an_outlier_is_named_before_it_is_imported(load):
    assert "55 (1 row)" in load(ratings(*STARS, 55), "--dry-run")


def test_an_outlier_that_comes_alone_is_known_by_the_stored_ratings(load):
    assert "scale" not in load(ratings(*STARS, ""))
    assert "55 (1 row)" in load({"ratings.csv": "user,item,rating\nann,y,55\n"})


def test_a_zero_that_means_no_rating_is_named(load):
    assert "0 is read as “no rating” (12 rows)" in load(ratings(*[0] * 12, *STARS))
