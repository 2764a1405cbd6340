"""The page that a personal link opens. The link is the only credential: it starts no session."""

from typing import Any

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from labeling import friends
from labeling.friends import Friend
from labeling.models import ScoreLink
from socialrec.datasets.tables import HIGHEST_SCORE, LOWEST_SCORE

FRIENDS_AT_A_TIME = 25
SCORES = range(LOWEST_SCORE, HIGHEST_SCORE + 1)
ANSWERS = {str(score): score for score in SCORES} | {"pass": None}


@never_cache
@csrf_exempt  # No cookie grants anything here, so another site has nothing to ride on.
def score_friends(request: HttpRequest, secret: str) -> HttpResponse:
    link = ScoreLink.objects.filter(token=secret).select_related("dataset", "person").first()
    if link is None or not link.works:
        dead = render(request, "labeling/dead_link.html", status=404)
        dead["HX-Refresh"] = "true"  # trying again cannot help, so a page that is open gives way to this one
        return dead
    if request.method == "POST":
        _save(request, link)
    roster = friends.roster(link.dataset, link.person)
    context = {"link": link, "total": len(roster), "answered": sum(friend.answered for friend in roster)}
    if request.method == "POST":
        return render(request, "labeling/friend_saved.html", context)
    template = "friend_rows" if request.headers.get("HX-Request") else "score_friends"
    return render(request, f"labeling/{template}.html", context | _listing(request, roster))


def _save(request: HttpRequest, link: ScoreLink) -> None:
    handle, answer = request.POST.get("friend", ""), request.POST.get("score")
    if answer not in ANSWERS:
        raise BadRequest(f"A score is a whole number from {LOWEST_SCORE} to {HIGHEST_SCORE}.")
    friend = next((one for one in friends.roster(link.dataset, link.person) if one.handle == handle), None)
    if friend is None:
        raise Http404("That is not one of your friends.")
    friends.answer(link.dataset, link.person, friend, ANSWERS[answer])


def _listing(request: HttpRequest, roster: list[Friend]) -> dict[str, Any]:
    """Those still to score, unless the person searches or asks for the others.

    More are asked for `after` a friend and not by page number, since each answer shortens the list.
    """
    words, done = request.GET.get("q", "").strip(), request.GET.get("show") == "done"
    start = next((place for place, friend in enumerate(roster, 1) if friend.handle == request.GET.get("after")), 0)
    found = [friend for friend in roster[start:] if (friend.matches(words) if words else friend.answered == done)]
    rows = found[:FRIENDS_AT_A_TIME]
    after = rows[-1].handle if len(found) > len(rows) else None
    return {"rows": rows, "after": after, "words": words, "done": done, "scores": SCORES}
