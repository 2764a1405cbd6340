from recommendations.listing import Listing
from recommendations.reasons import Names, Reason, reason
from recommendations.records import Record
from scoring.packing import Entry


class ItemListing(Listing):
    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        return [reason("method", f"Ranked by {self.run.title}.")]
