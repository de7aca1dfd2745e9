"""The console follows each write to its end: ratings, preferences, imports, jobs and settings."""

import os
import uuid

import pytest
from playwright.sync_api import expect

from harness.console import (
    NO_ANSWER,
    button,
    choose_file,
    csv_file,
    import_file,
    lose_answer,
    rated,
    reload,
    settle,
    shown,
    sign_in,
    visit,
)
from harness.servers import eventually
from senserec import sample

SHELF = "id,title,summary\n007,Café,A ship sails the sea\n,No id,Lost\n2,Two,A dog barks\n"


@pytest.fixture
def shelf(system):
    made = system.collection(slots={"title": "title", "summary": "text"})
    made.add_documents({"id": str(n), "title": "Tale", "summary": "A ship."} for n in range(3))
    return made


def jobs_of(system, collection, kind):
    return system.client.jobs.recent(collection.name, kind=kind)


def test_ratings_given_while_the_trainer_is_paused_outlast_a_reload(page, system, shelf):
    visit(page, "explore", shelf)
    with system.paused("trainer"):
        for place in range(3):
            button(page, "4 of 5").nth(place).click()
        page.reload()
        expect(page.get_by_role("button", name="4 of 5", pressed=True)).to_have_count(3)
        expect(page.locator(".rating.pending")).to_have_count(3)
        expect(page.locator("#saving")).to_have_text("Applying 3 changes…")
    settle(page)
    assert rated(shelf, "guest") == dict.fromkeys("012", 4)


def test_a_rating_whose_answer_is_lost_is_saved_once_and_shown_so(page, system, shelf):
    visit(page, "explore", shelf)
    lose_answer(page, "**/ratings")
    with page.expect_event("requestfailed"):
        button(page, "4 of 5").first.click()
    settle(page)
    expect(page.locator(".lit")).to_have_count(4)
    expect(page.locator("body")).not_to_contain_text("not saved")
    assert len(jobs_of(system, shelf, "ratings")) == 1


def test_a_refused_rating_is_taken_back_and_says_why(page, shelf):
    visit(page, "explore", shelf)
    shelf.configure(ratings={"min": 0, "max": 1})
    button(page, "4 of 5").first.click()
    expect(page.locator("#failures")).to_contain_text("“Tale” was not saved. rating is outside")
    expect(page.locator(".lit")).to_have_count(0)
    button(page, "Dismiss").click()
    expect(page.locator("#failures")).to_be_empty()


def test_typed_interests_outlast_a_boost(page, books):
    books.add_ratings([row | {"user": "typist"} for row in sample.ratings()[:8]])
    visit(page, "profile", books, user="typist")
    page.get_by_label("Interests").fill("whales")
    (boost := page.get_by_role("button", name="Boost ").first).click()
    expect(boost).to_have_attribute("aria-pressed", "true")
    settle(page)
    expect(page.get_by_label("Interests")).to_have_value("whales")


def test_interests_saved_offline_stay_and_are_sent_later(page, shelf):
    visit(page, "profile", shelf)
    page.refusals.append(NO_ANSWER)
    page.get_by_label("Interests").fill("whales")
    page.context.set_offline(True)
    button(page, "Save").click()
    expect(page.locator("body")).to_contain_text("not answering")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    expect(page.get_by_label("Interests")).to_have_value("whales")
    page.context.set_offline(False)
    settle(page)
    assert shelf.user("guest")["preferences"] == {"interests": "whales"}


def test_a_file_is_previewed_and_corrected_before_anything_is_written(page, system):
    made = system.client.collection(f"test-{uuid.uuid4().hex[:8]}")
    visit(page, "import")
    page.get_by_label("Into collection").fill(made.name)
    dropped = page.evaluate_handle(
        """text => { const dropped = new DataTransfer();
            dropped.items.add(new File([text], "shelf.csv")); return dropped }""",
        SHELF,
    )
    page.locator(".drop").first.dispatch_event("drop", {"dataTransfer": dropped})
    card = page.get_by_label("Files to import")
    expect(card).to_contain_text("2 rows to import: 2 new")
    expect(card.get_by_role("row").nth(1)).to_have_text("007CaféA ship sails the sea")
    card.get_by_label("summary").select_option("tags")
    assert made.name not in [each["name"] for each in system.client.collections()]
    button(card, "Import").click()
    expect(card).to_be_hidden()
    reload(page)
    latest = page.get_by_label("Imports").locator("> li").first
    expect(latest).to_contain_text(f"2 rows imported into {made.name}")
    latest.get_by_text("1 row refused").click()
    expect(latest.get_by_role("cell")).to_have_text(["3", "id is missing"])
    assert made.describe()["slots"] == {"title": "title", "summary": "tags"}

    choose_file(page, "Documents", csv_file("prices.csv", "id,price\n2,9\n"))
    expect(card).to_contain_text("1 document would lose")
    expect(button(card, "Import")).to_be_disabled()
    button(card, "Use merge=true").click()
    button(card, "Import").click()
    expect(latest).to_contain_text("0 new, 1 changed, 0 unchanged")

    page.refusals.append(422)
    rows = "user,document,rating,timestamp\nann,007,80,01/02/2020\nann,2,15,03/04/2020\n"
    choose_file(page, "Ratings", csv_file("ratings.csv", rows))
    button(card, "Use dates=day-first").click()
    expect(card.get_by_label("Highest")).to_have_value("100")
    card.get_by_label("Highest").fill("80")
    page.keyboard.press("Tab")
    button(card, "Import").click()
    expect(card).to_be_hidden()
    import_file(page, "Events", csv_file("clicks.csv", "user,item,action\nann,2,click\n"))
    expect(latest).to_contain_text("1 row imported")
    assert (made.describe()["ratings"]["max"], next(made.events())["type"]) == (80, "click")


def test_an_upload_whose_answer_is_lost_is_imported_once(page, system, shelf):
    visit(page, "import", shelf)
    lose_answer(page, f"**/{shelf.name}/documents?*")
    import_file(page, "Documents", csv_file("lost.csv", "id,title,summary\nx,New,A cat.\n"))
    expect(page.locator("li.panel", has_text="lost.csv").last).to_contain_text("1 row imported")
    assert len(jobs_of(system, shelf, "import")) == 1


def test_a_waiting_file_goes_where_the_box_says(page, shelf, books):
    visit(page, "import", books)
    card = choose_file(page, "Documents", csv_file("moved.csv", "id,title,summary\nx,New,A cat.\n"))
    page.get_by_label("Into collection").fill(shelf.name)
    page.get_by_label("Into collection").blur()
    expect(card).to_contain_text(f"documents for {shelf.name}")
    button(card, "Import").click()
    expect(page.locator("li.panel", has_text="moved.csv").last).to_contain_text("1 row imported")
    assert shelf.document("x")["title"] == "New"


def test_a_collection_chosen_during_an_upload_stays_chosen(page, shelf, books):
    visit(page, "import", shelf)
    held = []
    page.route(url := f"**/{shelf.name}/documents?*", lambda route: held.append(route))
    with page.expect_request(url):
        import_file(page, "Documents", csv_file("slow.csv", "id,title,summary\nx,New,A cat.\n"))
    page.locator(".choices select").select_option(books.name)
    expect(page.get_by_label("Into collection")).to_have_value(books.name)
    held[0].continue_()
    expect(page.locator("li.panel", has_text="slow.csv").last).to_contain_text("1 row imported")
    expect(page.locator(".choices select")).to_have_value(books.name)


def test_a_file_mended_on_disk_is_asked_for_again(page, shelf, tmp_path):
    visit(page, "import", shelf)
    page.refusals += [400, 422]
    (path := tmp_path / "mended.csv").write_bytes(b"id,title,summary\nx,Caf\xe9,A cat.\n")
    page.get_by_label("Documents file").set_input_files(path)
    expect(page.locator(".failure")).to_contain_text("encoding")
    path.write_text("id,title,summary\nx,Café,A cat.\ny,Two,A dog.\n")
    os.utime(path, (0, path.stat().st_mtime + 60))
    page.locator("li.panel form button:not([type])").click()
    expect(page.locator(".failure")).to_contain_text("The file has changed")
    with page.expect_file_chooser() as chooser:
        button(page, "Choose the file again").click()
    chooser.value.set_files(path)
    expect(page.get_by_label("Files to import")).to_contain_text("2 rows to import")
    button(page, "Discard").click()


def test_a_collection_named_after_a_file_loses_only_the_accents(page):
    visit(page, "import")
    page.get_by_label("Into collection").fill("")
    choose_file(page, "Documents", csv_file("Médiathèque.csv", SHELF))
    expect(page.get_by_label("Into collection")).to_have_value("Mediatheque")
    button(page, "Discard").click()


def test_nothing_of_the_admins_is_left_for_the_next_key(stranger, system, shelf, books):
    page = sign_in(stranger, system)
    visit(page, "import", shelf)
    page.refusals += [401, 409]
    choose_file(page, "Documents", csv_file("salaries.csv", "id,pay\n1,90000\n"))
    expect(page.locator(".failure")).to_be_visible()
    other = page.context.new_page()
    other.goto(system.url)
    button(other, "Sign out").click()
    expect(other.get_by_label("API key")).to_be_visible()
    page.goto(f"{system.url}/#/import")
    page.get_by_label("API key").fill(system.client.create_key("write", [books.name])["key"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Import", exact=True)).to_be_visible()
    settle(page)
    assert "salaries" not in page.content() and shelf.name not in page.content()


def test_a_cancelled_import_says_what_went_in_and_follows_its_retry(page, system, shelf):
    visit(page, "import", shelf)
    card = page.locator("li.panel", has_text="halted.csv").last
    with system.paused("tagger"):
        import_file(page, "Documents", csv_file("halted.csv", "id,title,summary\nx,New,A cat.\n"))
        expect(card).to_contain_text("queued")
        job = system.client.jobs.cancel(jobs_of(system, shelf, "import")[0]["id"])
        expect(card).to_contain_text("Cancelled")
        stopped = card.inner_text()
    system.client.jobs.retry(job["id"])
    expect(card).to_contain_text("1 row imported")
    assert "0 of 1 row went in" in stopped


def test_small_writes_do_not_push_an_import_off_the_queues(page, system, shelf):
    with system.paused("tagger"):
        many = [{"id": f"m{n}", "title": "Tale"} for n in range(101)]
        job = shelf.add_documents(many, wait=False)["jobs"][0]["id"]
        for n in range(11):
            shelf.add_documents([{"id": f"s{n}", "title": "Tale"}], wait=False)
        visit(page, "queues")
        card = page.locator(f'[data-id="{job}"]').first
        button(card, "Cancel").click()
        expect(card).to_contain_text("0 of 101 rows went in")
    button(card, "Retry").click()
    eventually(lambda: system.client.jobs.get(job)["status"] == "succeeded")


def test_queues_say_how_to_sign_in_to_flower(page, system):
    visit(page, "queues")
    expect(page.get_by_role("row").filter(has_text="recommender")).to_be_visible()
    flower = page.get_by_role("link", name="Open Flower")
    expect(flower).to_have_attribute("href", system.settings["flower_url"])
    expect(page.locator("main")).to_contain_text("flower-password")
    assert (system.data / "flower-password").read_text().strip()


def open_section(page, name):
    page.get_by_label("Settings").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
    settle(page)


def save(page):
    button(page, "Save").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()


def test_each_section_of_the_settings_is_saved(page, shelf):
    shelf.configure(placements={"old": {}}, synonyms=[["Austen, Jane", "austen"]])
    visit(page, "settings", shelf)
    page.get_by_label("Kind").last.select_option("title")
    save(page)
    expect(page.get_by_label("Reindex").locator(".stages .muted").last).to_have_text("3 of 3")
    edits = {
        "Rating scale": {"Lowest": "0", "Highest": "10"},
        "Synonyms": {"A group a line": '"Austen, Jane", austen\n\nk8s , kubernetes'},
        "Concepts": {"Term": "Docker", "Other terms": "moby", "Broader": "software.n.01"},
        "Event types": {"Type": "share", "Weight": "2.5", "older than": "90"},
        "Placements": {"Name": "home", "Pinned": "2, 1", "Filter": '{"title": "Tale"}'},
    }
    for name, typed in edits.items():
        open_section(page, name)
        if name in ("Concepts", "Event types"):
            page.get_by_role("button", name="Add a").click()
        for label, text in typed.items():
            page.locator("fieldset").get_by_label(label, exact=label == "Term").last.fill(text)
        save(page)
    open_section(page, "Language")
    page.locator("fieldset").get_by_label("Language").select_option(label="German")
    save(page)
    expected = {
        "slots": {"title": "title", "summary": "title"},
        "ratings": {"min": 0, "max": 10, "like": 7},
        "synonyms": [["Austen, Jane", "austen"], ["k8s", "kubernetes"]],
        "concepts": {"Docker": {"synonyms": ["moby"], "broader": "software.n.01", "sense": None}},
        "events": {"share": 2.5},
        "event_days": 90,
        "placements": {"home": {"pin": ["2", "1"], "filter": {"title": "Tale"}}},
        "language": "de",
    }
    assert expected.items() <= shelf.describe().items()
    open_section(page, "Placements")
    page.get_by_role("link", name="Try home").click()
    expect(page.locator("section .card")).to_have_count(3)
    assert shown(page) == ["2", "1", "0"]


def test_a_draft_of_settings_outlasts_a_reload_and_replaces_no_other_change_unasked(page, shelf):
    visit(page, "settings", shelf, section="synonyms")
    page.get_by_role("textbox").fill("sofa, couch")
    shelf.configure(synonyms=[["tv", "television"]])
    reload(page)
    expect(page.get_by_role("textbox")).to_have_value("sofa, couch")
    button(page, "Save").click()
    expect(page.locator(".failure")).to_contain_text("changed elsewhere")
    button(page, "Discard").click()
    expect(page.get_by_role("textbox")).to_have_value("tv, television")


def test_the_admin_makes_and_revokes_a_key_and_deletes_the_collection(page, system, shelf):
    visit(page, "settings", shelf, section="keys")
    page.get_by_label("What it is for").fill("shop window")
    page.get_by_label("Role").select_option("public")
    page.get_by_label("Fields that it shows").fill("summary")
    button(page, "Make a key").click()
    headers = {"Authorization": f"Bearer {page.get_by_label('New key').inner_text()}"}

    def search():
        return system.http.post(f"{shelf.path}/search", json={"query": "ship"}, headers=headers)

    assert search().json()["total"] == 3
    button(page, "Revoke shop window").click()
    expect(page.locator("main")).to_contain_text("none yet")
    assert search().status_code == 401
    open_section(page, "Delete")
    expect(button(page, "Delete the collection")).to_be_disabled()
    page.get_by_label("to confirm").fill(shelf.name)
    button(page, "Delete the collection").click()
    expect(page.locator("#toast")).to_contain_text("is deleted")
    assert system.http.get(shelf.path).status_code == 404
