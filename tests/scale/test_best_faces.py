from famtag.store.family import traits
from famtag.store.opening import open_library


def numbers(count):
    return f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})"


def test_sampling_a_large_person_finds_the_same_best_faces(library, monkeypatch):
    with open_library(library, create=True) as lib, lib.write() as db:
        db.exec_driver_sql("INSERT INTO person (id) VALUES (1), (2)")
        db.exec_driver_sql(
            f"{numbers(2000)} INSERT INTO photo (id, digest, size, width, height, scanned)"
            " SELECT i, i, 1, 1, 1, 0 FROM n"
        )
        db.exec_driver_sql(
            'INSERT INTO face (id, photo_id, "left", top, "right", bottom, confidence, pixels, quality)'
            " SELECT id, id, 0, 0, 1, 1, 1, 99, id % 5 / 4.0 FROM photo"
        )
        db.exec_driver_sql("INSERT INTO label SELECT id, 1 + (id <= 5), 'suggested' FROM face")
        best = traits.best_faces(db, [1, 2], 16)
        monkeypatch.setattr(traits, "SAMPLED", 1000)
        assert best == traits.best_faces(db, [1, 2], 16)
        assert len(best) == 16 + 5
