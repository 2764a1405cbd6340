"""Where a guess would change what a row means, the import reads it right or stops and asks."""

import pytest
from django.core.management import CommandError

from tests.data.samples import utc


def with_column(header, *cells, ids="user,item"):
    return f"{ids},{header}\n" + "".join(f"a,x{number:05},{cell}\n" for number, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("liked", ["yes", "no"]),
        ("rating", ["Like", "dislike"]),
        ("rating", ["true", "0"]),
        ("My Rating", ["1", "0"]),
        ("thumbs", ["up", "down"]),
    ],
)
def test_a_verdict_is_a_rating_of_one_or_zero(load, stored, header, cells):
    load({"ratings.csv": with_column(header, *cells)})
    assert stored("ratings", "rating") == [(1,), (0,)]


def test_a_word_among_stars_is_not_taken_for_one_star(load):
    with pytest.raises(CommandError, match="line 3, column rating: “like” is not a number"):
        load({"ratings.csv": with_column("rating", 4, "like")})


@pytest.mark.parametrize(
    ("name", "content", "meant"),
    [
        ("ratings.csv", with_column("it", "yes", "no"), "rating"),
        ("feedback.csv", with_column("it", "view", "dislike", "like"), "rating"),
        ("feedback.csv", with_column("it", *["like"] * 20_000, "dislike"), "rating"),
        ("feedback.csv", with_column("stars,it", "4,rate", ",dislike"), "rating"),
        ("feedback.csv", with_column("it", 5, 1, 3), "rating"),
        ("ratings.csv", with_column("it", *["gut", "schlecht"] * 2), "rating"),
        ("ratings.jsonl", '{"user": "a", "item": "x", "it": true}\n{"user": "a", "item": "y", "it": false}', "rating"),
        ("contacts.csv", with_column("it", "accepted", "declined", ids="sender,recipient"), "reply"),
        ("follows.csv", with_column("it", 10, -7, ids="user,friend"), "weight"),
        ("friends.csv", with_column("it", "yes", "no", ids="user,friend"), "sign"),
        ("ratings.csv", with_column("it", 95, 10, 55), "rating"),
        ("ratings.csv", with_column("it", *(tenths / 10 for tenths in range(-95, 95, 3))), "rating"),
        ("feedback.csv", with_column("it", "4/5", "1/5"), "rating"),
        ("feedback.csv", with_column("it", "5 stars", "1 star"), "rating"),
        ("feedback.csv", with_column("it", "★★★★☆", "★☆☆☆☆"), "rating"),
        ("feedback.csv", with_column("rating,it", ",yes", ",no"), "rating"),
        ("contacts.csv", with_column("it", *["right", "left"] * 2, ids="sender,recipient"), "reply"),
    ],
    ids=range(17),
)
def test_a_column_that_may_hold_the_verdict_is_left_out_only_on_the_users_word(load, name, content, meant):
    with pytest.raises(CommandError, match=f"--map it={meant}.*--map it="):
        load({name: content}, "--skip-bad-rows")
    assert "it left out" in load({name: content}, "--map=it=")


@pytest.mark.parametrize(
    "content",
    [
        with_column("type", *["view", "purchase"] * 3),
        with_column("Quantity", 1, 2, 3),
        with_column("session", 536365, 536366),
        with_column("country", "SE", "NO", "DK"),
        with_column("stars,verified", "4,yes", "2,no"),
    ],
)
def test_a_column_that_holds_no_verdict_raises_no_question(load, content):
    assert "left out" in load({"ratings.csv": content})


@pytest.mark.parametrize(
    ("header", "cells"), [("clicked", [1, 0]), ("would_play_again", [1, 0]), ("weight", [1, -1]), ("value", [95, 10])]
)
def test_a_header_that_could_be_a_counts_hides_no_verdict(load, header, cells):
    with pytest.raises(CommandError, match=f"--map {header}=rating"):
        load({"feedback.csv": with_column(header, *cells)})


@pytest.mark.parametrize(("name", "ids"), [("purchases.csv", "user,item"), ("follows.csv", "user,friend")])
@pytest.mark.parametrize(("header", "cell"), [("deleted", 0), ("gift", "no"), ("version", 2)])
def test_a_column_that_is_the_same_in_every_row_raises_no_question(load, name, ids, header, cell):
    assert f"{header} left out" in load({name: with_column(header, cell, cell, ids=ids)})


def test_a_books_author_is_not_taken_for_its_reader(load, stored):
    library = {"library.csv": "Book Id,Title,Author,My Rating\n1,Kelp,K. Marsh,5\n2,Dunes,L. Fen,2\n"}
    with pytest.raises(CommandError, match="--map Author=user"):
        load(library, "--as=ratings")
    load({"reviews.csv": "item,author,reviewer\n1,K. Marsh,ann\n"})
    load({"reviews.csv": "item,author\n2,bo\n2,cy\n"})
    assert stored("ratings", "user") == [("ann",), ("bo",), ("cy",)]


GEPHI = "Source,Target,Type,Id,Label,Weight\nb,a,{},0,,9\nb,c,{},1,,2\n"


@pytest.mark.parametrize(
    ("directions", "kind", "links"),
    [
        (["Undirected", "Undirected"], "friendships", [("a", "b", 9), ("b", "c", 2)]),
        (["Directed", "Directed"], "follows", [("b", "a", 9), ("b", "c", 2)]),
        (["Undirected", "Directed"], "follows", [("a", "b", 9), ("b", "a", 9), ("b", "c", 2)]),
    ],
)
def test_edges_that_state_their_direction_are_links(load, stored, directions, kind, links):
    load({"edges.csv": GEPHI.format(*directions)})
    assert stored(kind, "user friend weight") == links
    assert stored("interactions") == []


def test_a_directed_edge_far_below_undirected_ones_is_not_made_mutual(load):
    edges = with_column("Type", *["Undirected"] * 200, "Directed", ids="Source,Target")
    with pytest.raises(CommandError, match=r"line 202.*--as follows"):
        load({"edges.csv": edges})


@pytest.mark.parametrize(
    "edges", ["% sym unweighted\n1 2\n", "# Undirected graph: g.txt\n1\t2\n", "source,target,type,id\n1,2,undirected,7"]
)
@pytest.mark.parametrize(("kind", "columns"), [("follows", "user friend"), ("interactions", "user to_user")])
def test_an_undirected_edge_goes_both_ways_in_a_one_way_table(load, stored, edges, kind, columns):
    load({"edges.txt": edges}, f"--as={kind}")
    assert sorted(stored(kind, columns)) == [("1", "2"), ("2", "1")]
    assert ("undirected",) not in stored("interactions", "type")


@pytest.mark.parametrize(
    ("header", "cells", "weights"),
    [
        ("sign", ["+1", "-1"], [1, -1]),
        ("Sign", ["+", "-"], [1, -1]),
        ("relation", ["trust", "distrust"], [1, -1]),
        ("trust", ["trust", "distrust"], [1, -1]),
        ("status", ["accepted", "blocked"], [1, -1]),
        ("value", ["1", "-1"], [1, -1]),
        ("weight,sign", ["3,1", "2.5,-1", "-4,-1", ",-1", "6,"], [3, -2.5, -4, -1, 6]),
    ],
)
def test_a_sign_arrives_in_the_weight(load, stored, header, cells, weights):
    load({"follows.csv": with_column(header, *cells, ids="user,friend")})
    assert stored("follows", "weight") == [(weight,) for weight in weights]


def test_signs_in_an_edge_list_with_no_header(load, stored):
    load({"trust.txt": "1 2 +\n1 3 -\n"})
    assert stored("follows", "weight") == [(1,), (-1,)]


def test_a_sign_that_is_none_is_a_bad_row(load):
    with pytest.raises(CommandError, match="line 2, column sign: “perhaps”"):
        load({"follows.csv": "user,friend,sign\na,b,perhaps\n"})


def test_several_numbers_with_no_header_are_asked_about(load, stored):
    files = {"ratings.txt": "1,7,12,901,4,2011-03-02\n2,7,12,902,5,2011-03-04\n"}
    with pytest.raises(CommandError, match=r"no header.*--map 3=rating"):
        load(files)
    load(files, "--map=5=rating")
    assert stored("ratings", "rating time") == [(4, utc(2011, 3, 2)), (5, utc(2011, 3, 4))]


def test_the_one_number_among_words_is_the_rating(load, stored):
    load({"ratings.csv": "1,7,Drama,Fine film,4,2011-03-02\n"})
    assert stored("ratings", "rating time") == [(4, utc(2011, 3, 2))]


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        ("interactions", "1 2 0\n2 3 20\n1 3 2797\n"),
        ("interactions", "1 2 86000\n2 3 20\n1 3 2797\n"),
        ("follows", "1 2 0\n2 3 1\n1 3 2\n"),
        ("interactions", "1385982020 454 640\n1385982020 1 939\n"),
        ("ratings", "1 2 17 4\n1 3 9 5\n"),
        ("users", "1|31|F|baker|10001\n2|45|M|pilot|10002\n"),
        ("items", "1|Kelp|01-Jan-2019||http://example.org/1|0\n2|Dunes|01-Jan-2020||http://example.org/2|1\n"),
    ],
)
def test_position_alone_does_not_settle_a_doubtful_column(load, kind, rows):
    with pytest.raises(CommandError, match=r"no header.*--map"):
        load({"rows.txt": rows}, f"--as={kind}")


def test_seconds_from_zero_are_times_on_the_users_word(load, stored):
    load({"rows.txt": "1 2 0\n2 3 20\n1 3 2797\n"}, "--as=interactions", "--map=3=time")
    assert min(stored("interactions", "time weight")) == (utc(1970, 1, 1), None)


def test_with_no_header_the_user_names_attributes_and_the_rest_is_left_out(load, stored):
    load({"u.user": "1|31|F|baker|10001\n"}, "--as=users", "--no-header", "--map=2=age", "--map=3=gender")
    assert stored("users", "id name age gender active") == [("1", "", "31", "F", True)]
    load({"u.item": "1|Kelp|01-Jan-2019||http://example.org/1|0\n"}, "--as=items", "--map=5=")
    assert stored("items", "id name category") == [("1", "Kelp", "")]


def test_product_codes_in_the_first_column_are_the_items(load, stored):
    load({"ratings.csv": "B00000ZZ01,ANN0000000001,5.0,1400000000\n030700000X,BO00000000002,4.0,1400086400\n"})
    assert stored("ratings", "user item") == [("ANN0000000001", "B00000ZZ01"), ("BO00000000002", "030700000X")]


def test_timed_edges_are_not_taken_for_unanswered_contacts(load):
    with pytest.raises(CommandError, match="--as KIND"):
        load({"edges.csv": "source,target,timestamp\na,b,2024-01-02\n"})


def test_one_odd_direction_does_not_make_the_other_edges_one_way(load):
    with pytest.raises(CommandError, match="line 3, column Type: “both” is neither"):
        load({"follows.csv": GEPHI.format("Undirected", "both")})
