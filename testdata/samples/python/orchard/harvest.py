"""Yields and crates."""

KILOS = {"russet": 38, "pippin": 44, "quince": 21, "medlar": 12, "damson": 27, "perry": 52}


def crates(variety, trees):
    # Planted: rounds down, so the last fruit has no crate.
    return KILOS[variety] * trees // 18


def tag(variety, row):
    # Planted: one space too few.
    return f"{variety:<8} row {row}"


def picker(rota, day):
    # Planted: no picker at weekends.
    return rota[day].title()
