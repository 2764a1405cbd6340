from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from recommendations.items.neighbours import Neighbourhood
from recommendations.records import find_person
from scoring.api import run_or_404
from scoring.serializers import RunSummarySerializer, summarise
from socialrec.accounts.access import DatasetApi


class NeighbourSerializer(serializers.Serializer):
    id = serializers.CharField()
    name = serializers.CharField()
    hops = serializers.IntegerField()
    sst = serializers.FloatField()
    srp = serializers.FloatField()


class NeighbourPathSerializer(serializers.Serializer):
    people = serializers.ListField(child=serializers.CharField(), help_text="Ids, in the direction of the edges.")
    weights = serializers.ListField(child=serializers.FloatField())


class NeighbourhoodSerializer(serializers.Serializer):
    results = NeighbourSerializer(many=True)
    unnamed = serializers.IntegerField(help_text="How many more neighbours there are, whom only a manager may see.")
    neighbour = serializers.CharField(allow_null=True, help_text="Whom the paths join the person to.")
    paths = NeighbourPathSerializer(many=True, help_text="The shortest few in each direction.")
    run = RunSummarySerializer()


class Neighbours(DatasetApi):
    @extend_schema(
        summary="A person's SRUI neighbours, and the paths to one of them",
        parameters=[OpenApiParameter("neighbour", description="The id of a neighbour. By default, the nearest.")],
        responses=NeighbourhoodSerializer,
    )
    def get(self, request: Request, dataset: str, person: str) -> Response:
        run, found = run_or_404(self.dataset, "items", "srui"), find_person(self.dataset, person)
        if found is None:
            raise exceptions.NotFound(f"{self.dataset.name} has no person with this id.")
        around, wanted = Neighbourhood(self.policy, run, found), request.query_params.get("neighbour")
        chosen = around.choose(wanted)
        if wanted and not chosen:
            raise exceptions.NotFound("This person has no neighbour with that id.")
        paths = around.paths_to(chosen) if chosen else []
        return Response(
            {
                "results": around.neighbours,
                "unnamed": around.unnamed,
                "neighbour": chosen and chosen.id,
                "paths": [{"people": [one.id for one in path.people], "weights": path.weights} for path in paths],
                "run": summarise(run, self.dataset),
            }
        )
