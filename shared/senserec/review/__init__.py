"""What an import would do to a collection, found out before anything is written.

The gateway reviews each request, and the client and the command line the whole of an input that
takes several. A review stops what would spoil the collection, and notes what is worth a look.
"""

from senserec.review.documents import DocumentReview
from senserec.review.events import EventReview
from senserec.review.ratings import RatingReview
from senserec.review.review import Review, Stored

__all__ = ["REVIEWS", "DocumentReview", "EventReview", "Review", "Stored"]

REVIEWS: dict[str, type[Review]] = {
    "documents": DocumentReview,
    "ratings": RatingReview,
    "events": EventReview,
}
