"""Files in the shapes in which public data sets are published. The rows are made up."""

import pytest
from django.core.management import CommandError

from socialrec.datasets.documents import document_ids
from socialrec.datasets.models import Dataset
from tests.data.samples import json_lines, utc


def test_librec(load, stored):
    load({"ratings.txt": "1 1 2\n1 2 3.5\n", "trust.txt": "2 1 1\n", "readme.txt": "1. Ratings\n"}, as_folder=True)
    assert stored("ratings", "user item rating") == [("1", "1", 2), ("1", "2", 3.5)]
    assert stored("follows", "user friend weight") == [("2", "1", 1)]


def test_last_fm_plays_are_not_stars(load, stored):
    files = {
        "artists.dat": "id\tname\turl\tpictureURL\n51\tThe Tins\thttp://a\t\n",
        "user_artists.dat": "userID\tartistID\tweight\n2\t51\t13883\n",
        "user_friends.dat": "userID\tfriendID\n2\t3\n3\t2\n",
        "user_taggedartists.dat": "userID\tartistID\ttagID\tday\tmonth\tyear\n2\t99\t13\t1\t4\t2009\n",
    }
    load(files, as_folder=True)
    assert stored("events", "user item type count") == [("2", "51", "play", 13883)]
    assert stored("items", "id name") == [("51", "The Tins")]
    assert stored("friendships", "user friend") == [("2", "3")]


def test_a_konect_folder(load, stored):
    files = {
        "out.chat": "% asym positive\n% 2 2 2\n1 2 1 1082008561\n1 2 3 1082008562\n",
        "README.chat": "A b\n",
        "meta.chat": "code: CH\n",
    }
    load(files, "--as=interactions", as_folder=True)
    assert sorted(stored("interactions", "user to_user type count weight time")) == [
        ("1", "2", "message", 1, None, utc(2004, 4, 15, 5, 56, 1)),
        ("1", "2", "message", 3, None, utc(2004, 4, 15, 5, 56, 2)),
    ]


@pytest.mark.parametrize(
    ("edges", "weight"),
    [
        ("# Directed graph\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n0\t1\n1\t2\n", None),
        ("# Directed graph\n# FromNodeId ToNodeId\n0 1\n1 2\n", None),
        ("0 1\n1 2\n", None),
        ("0 1\n# more\n1 2\n# end of the list\n", None),
        ("node_1,node_2\n0,1\n1,2\n", None),
        ("0 1 1082008561\n1 2 1082008562\n", None),
        ("0,1,4,1289241911.7\n1,2,4,1289241941.5\n", 4),
        ("% asym posweighted\n0 1 4\n1 2 4 \n", 4),
        ("% asym unweighted\n0\t1 1\t1082008561\n1\t2 1\t1082008562\n", None),
    ],
)
def test_edge_lists(load, stored, edges, weight):
    load({"edges.txt": edges}, "--as=follows")
    assert stored("follows", "user friend weight") == [("0", "1", weight), ("1", "2", weight)]


def dump(name, *rows):
    return (
        f'\ufeff<?xml version="1.0" encoding="utf-8"?>\r\n<{name}>\r\n'
        + "".join(f"<row {row} />\r\n" for row in rows)
        + f"</{name}>"
    )


WHEN = 'CreationDate="2010-08-25T19:50:51.187"'
COMMENTS = dump("comments", f'Id="1" PostId="2" Score="0" Text="Thanks" {WHEN} UserId="8"')


@pytest.mark.parametrize("as_folder", [True, False])
def test_a_stack_exchange_dump(load, stored, as_folder):
    posts = dump(
        "posts",
        f'Id="2" PostTypeId="2" ParentId="1" {WHEN} OwnerUserId="9" Body="&lt;p&gt;Oil &amp;amp; rags&lt;/p&gt;"',
        f'Id="1" PostTypeId="1" {WHEN} OwnerUserId="8" Title="Chains" Body="&lt;b&gt;H&lt;/b&gt;ow?"',
        f'Id="3" PostTypeId="1" {WHEN} Title="Gone" Body="By a deleted account"',
        f'Id="4" PostTypeId="5" {WHEN} OwnerUserId="8" Body="A tag wiki"',
    )
    users = dump("users", f'Id="8" Reputation="1" {WHEN} DisplayName="Kim"')
    votes = dump("votes", f'Id="1" PostId="1" VoteTypeId="2" {WHEN}')
    output = load(
        {"Comments.xml": COMMENTS, "Posts.xml": posts, "Users.xml": users, "Votes.xml": votes}, as_folder=as_folder
    )
    assert stored("users", "id name") == [("8", "Kim"), ("9", "")]
    assert stored("posts", "id user text") == [("1", "8", "Chains\nHow?")]
    assert stored("interactions", "user to_user type text post") == [
        ("9", "8", "reply", "Oil & rags", "1"),
        ("8", "9", "comment", "Thanks", "1"),
    ]
    assert "Votes.xml: " in output
    assert "left out" in output


def test_stack_exchange_comments_need_their_posts(load):
    with pytest.raises(CommandError, match=r"Import Posts\.xml with it"):
        load({"Comments.xml": COMMENTS})


MOMENTS = "UserId\tP_content\nwx_a\tHot pot again [Sun]\nwx_b\tHot pot again [Sun]\n"
REACTIONS = (
    "AuthorId,toUserId,type,I_content\n" + "wx_c,wx_a,Like,Hot pot again [Sun]\n" * 2 + "wx_c,wx_a,Comment,Spicy?\n"
)


@pytest.mark.parametrize("order", [[MOMENTS, REACTIONS], [REACTIONS, MOMENTS]])
def test_a_wechat_like_shares_its_posts_document(load, stored, order):
    for content in order:
        load({"table.txt": content})
    posts = dict(stored("posts", "user id"))
    assert (
        sorted(stored("interactions", "type text post"))
        == [("comment", "Spicy?", "")] + [("like", "", posts["wx_a"])] * 2
    )
    assert len(document_ids(Dataset.objects.get())) == 3


def test_replacing_wechat_interactions_removes_no_post(load, stored):
    load({"moments.txt": MOMENTS})
    load({"reactions.csv": REACTIONS}, "--replace")
    assert sorted(stored("posts", "user")) == [("wx_a",), ("wx_b",)]


def test_wechat_tables_from_a_chinese_spreadsheet(load, stored):
    load({"table.csv": "AuthorId,toUserId,type,I_content,Date\n1.0,2.0,点赞,今天吃火锅,2024/1/2\n".encode("gbk")})
    assert stored("posts", "user text") == [("2", "今天吃火锅")]
    assert stored("interactions", "user type text time") == [("1", "like", "", utc(2024, 1, 2))]


def test_a_wechat_user_list_as_one_participants_friends(load, stored):
    load({"contacts.csv": "UserId,UserName\nwx_a,Hal\nwx_me,Me\n"}, "--friends-of=wx_me")
    assert stored("users", "id name") == [("wx_a", "Hal"), ("wx_me", "Me")]
    assert stored("friendships", "user friend") == [("wx_a", "wx_me")]


USER = {"user_id": "-u", "name": "Ann", "fans": 2}
BUSINESS = {"business_id": "b", "name": "Deli", "review_count": 1}
REVIEW = {"review_id": "r", "user_id": "-u", "business_id": "b", "stars": 4, "text": "Good", "date": "2014-01-31"}
OLD_YELP = (
    [
        USER
        | {
            "yelping_since": "2012-02",
            "friends": ["v", "w"],
            "elite": [2019, 2020],
            "compliments": {"hot": 2, "cool": 1},
        },
        USER | {"user_id": "v", "yelping_since": "2012-02", "friends": [], "elite": [], "compliments": {}},
    ],
    BUSINESS | {"categories": ["Food", "Bars"], "open": False, "hours": {"Monday": {"open": "08:00"}}},
    REVIEW | {"votes": {"useful": 2, "funny": 1, "cool": 0}},
)
NEW_YELP = (
    [
        USER | {"yelping_since": "2012-02-01 00:00:00", "friends": "v, w", "elite": "2019,20,20", "compliment_hot": 3},
        USER | {"user_id": "v", "yelping_since": "2012-02-01 00:00:00", "friends": "None", "elite": "None"},
    ],
    BUSINESS | {"categories": "Food, Bars", "is_open": 0, "hours": None},
    REVIEW | {"useful": 2, "funny": 1, "cool": -1},
)


@pytest.mark.parametrize(("users", "business", "review"), [OLD_YELP, NEW_YELP])
def test_yelp_in_either_form(load, stored, users, business, review):
    parts = {"user": users, "business": [business], "review": [review], "tip": [{"user_id": "t", "business_id": "b"}]}
    load({f"yelp_academic_dataset_{name}.json": json_lines(*rows) for name, rows in parts.items()}, as_folder=True)
    assert stored("users", "id joined fans elite_years compliments") == [
        ("-u", utc(2012, 2, 1), 2, 2, 3),
        ("v", utc(2012, 2, 1), 2, 0, 0),
        ("w", None, None, None, None),
    ]
    assert stored("friendships", "user friend") == [("-u", "v"), ("-u", "w")]
    assert stored("items", "id category hidden") == [("b", "Food|Bars", True)]
    assert stored("ratings", "rating time helpful_votes total_votes") == [(4, utc(2014, 1, 31), 2, 3)]


def test_movielens(load, stored):
    movies = "1::Toy Story (1995)::Animation|Comedy\n11::American President, The (1995)::Comedy|Drama\n"
    load({"movies.dat": movies, "ratings.dat": "7::11::4::978300760\n"})
    assert stored("items", "id name category")[1] == ("11", "American President, The (1995)", "Comedy|Drama")
    assert stored("ratings", "user item rating") == [("7", "11", 4)]
    load({"movies.csv": "movieId,title,genres\n1,Toy Story (1995),Animation|Comedy\n"}, name="newer")
    assert stored("items", "id name category", "newer") == [("1", "Toy Story (1995)", "Animation|Comedy")]
