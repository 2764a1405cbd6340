"""The pages on which managers hand out links for friend scores, and read the scores."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from labeling import friends, links
from labeling.forms import ScoreLinksForm
from labeling.models import ScoreLink, TieScore
from socialrec.accounts.access import DatasetRequest, dataset_page
from socialrec.datasets.models import Dataset, Person
from socialrec.paging import page_of


@dataset_page()
def score_links(request: DatasetRequest, dataset: Dataset) -> HttpResponse:
    form = ScoreLinksForm(dataset, request.POST or None, initial={"people": request.GET.get("person")})
    if form.is_valid():
        links.issue_links(dataset, **form.cleaned_data)
        return redirect(request.path)
    page = page_of(ScoreLink.objects.filter(dataset=dataset).select_related("person"), request, size=12)
    rows = [(link, links.score_address(request, link), _progress(dataset, link.person)) for link in page.rows]
    context = {"dataset": dataset, "form": form, "page": page, "rows": rows, "address": links.address_of(request, "/")}
    return render(request, "labeling/score_links.html", context)


@dataset_page()
def score_link(request: DatasetRequest, dataset: Dataset, link: int) -> HttpResponse:
    """The person's answers so far. A POST revokes the link."""
    found = get_object_or_404(ScoreLink.objects.select_related("person"), dataset=dataset, pk=link)
    if request.method == "POST":
        found.revoke()
        return redirect("score-links", dataset.name)
    roster, former = friends.roster(dataset, found.person), friends.former_friends(dataset, found.person)
    answered = [friend for friend in roster if friend.answered]
    context = {
        "link": found,
        "friends": len(roster),
        "answered": len(answered),
        "former": set(former),
        "page": page_of(sorted([*answered, *former], key=lambda friend: -(friend.score or 0)), request, 100),
    }
    return render(request, "labeling/score_link.html", {"dataset": dataset, **context})


def _progress(dataset: Dataset, person: Person) -> dict[str, int]:
    scores, listed = TieScore.objects.of(dataset).filter(user=person), friends.friends_of(dataset, person)
    scored = scores.filter(friend__in=listed).count()
    return {"friends": listed.count(), "scored": scored, "former": scores.count() - scored}
