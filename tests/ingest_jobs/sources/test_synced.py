"""Each source through a real sync, store and search."""

from bot.root import Citewell


def test_edits_and_deletions_show_after_one_sync_and_an_outage_costs_nothing(place, models):
    with Citewell(place.settings()) as app:
        app.models = models

        def sync():
            (report,) = app.syncer().run()
            passages = app.library.search("leave bike Málaga", None, app.source_names, 10)
            return report, {passage.document: passage.chunk.text for passage in passages}

        report, found = sync()
        assert report.error is None
        assert found[place.path("Málaga office")] == "The Málaga office opens at 08:30."

        report, _ = sync()
        assert (report.added, report.changed, report.removed, report.embedded) == ((), (), (), 0)

        place.put("leave", "Staff get 30 days of annual leave.")
        place.remove("parking")
        report, found = sync()
        assert report.removed == (place.path("parking"),)
        assert found.keys() == {place.path("leave"), place.path("Málaga office")}
        assert "30 days" in found[place.path("leave")]

        place.go_down()
        report, kept = sync()
        assert report.error
        assert kept == found
