"""A made-up parcel service that prints logs and data: report.py KIND."""

import datetime
import json
import logging
import random
import sys

rng = random.Random(11)
DEPOTS = ["northgate", "saltmarsh", "highfold", "eastwick"]


def times(count):
    now = datetime.datetime(2030, 3, 14, 9, 0)
    for i in range(count):
        now += datetime.timedelta(milliseconds=rng.randint(5, 2500))
        yield i, now.isoformat(timespec="milliseconds") + "Z"


def parcel(i):
    return {"id": f"PX{41000 + i * 7}", "depot": rng.choice(DEPOTS), "grams": rng.randint(80, 9000),
            "status": "held_at_customs" if i == 17 else "in_transit", "insured": False, "currency": "EUR"}


def text():
    rare = {211: "WARN  scanner: belt 3 is slow, queue depth 940", 388: "ERROR router: no route from highfold to zone Q9 for parcel PX77310",
            389: "INFO  router: falling back to the manual sort", 602: "WARN  store: disk /var/spool/parcels is 93% full"}
    for i, when in times(800):
        print(when, rare.get(i) or rng.choice([
            f"INFO  scanner: read parcel PX{rng.randint(10000, 69999)} on belt {rng.randint(1, 4)}",
            f"INFO  router: sent parcel PX{rng.randint(10000, 69999)} to {rng.choice(DEPOTS)} in {rng.randint(2, 80)}ms",
            f"DEBUG store: flushed {rng.randint(1, 60)} rows"]))


def requests():
    for i, when in times(320):
        level, status, extra = {140: ("error", 503, {"err": "label printer offline"}), 201: ("info", 429, {})}.get(i, ("info", 200, {}))
        print(json.dumps({"time": when, "level": level, "msg": "request", "path": f"/parcels/PX{rng.randint(10000, 69999)}",
                          "status": status, "ms": rng.randint(2, 90)} | extra))


def postage(item):
    return {"northgate": 3, "saltmarsh": 4, "highfold": 5}[item["depot"]] / (item["status"] == "in_transit")


def tracebacks():
    logging.basicConfig(stream=sys.stdout, level="INFO", format="%(levelname)s %(message)s")
    for i in range(60):
        item = parcel(i) | ({"depot": "highfold"} if i == 17 else {})
        try:
            logging.info("priced %s at %.2f", item["id"], postage(item))
        except (KeyError, ZeroDivisionError):
            logging.exception("cannot price %s", item["id"])


def document():
    print(json.dumps({"next_page": "p2", "parcels": [parcel(i) for i in range(40)]}, indent=2))


def table():
    rows = [list(parcel(0))] + [[str(value) for value in parcel(i).values()] for i in range(45)]
    rule = "+" + "+".join(["-" * 19] * 6) + "+"
    lines = ["| " + " | ".join(cell.ljust(17) for cell in row) + " |" for row in rows]
    print(rule, lines[0], rule, *lines[1:], rule, "45 rows", sep="\n")


def progress():
    for depot in DEPOTS:
        for done in range(0, 101, 2):
            print(f"\r\x1b[36m{depot}\x1b[0m [{'#' * (done // 5):<20}] {done}%", end="")
        print(f"\n\x1b[32mimported\x1b[0m {rng.randint(900, 4000)} parcels from {depot}")
    print("\x1b[33mwarning\x1b[0m: 3 parcels had no weight")


{f.__name__: f for f in (text, requests, tracebacks, document, table, progress)}[sys.argv[1]]()
