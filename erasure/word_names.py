"""Names that are also everyday English words, and words that are typed in place of a name."""

_WORDS = """
    amber angel april art ash august autumn baker banks bell bill bishop black bond booth brook brown buck case chance
    chase chip clay cliff cook dawn day drew faith fall field fox frank grace grant gray green guy hall hill hope hunt
    jan joy july jun june king lane law little long love major man mar mark marsh max may miles min page park pat
    pearl penny price ray reed rich river rob rock rose ruby rush sharp short sky small smart snow so song stone
    strong sue summer sun sunny swift van wade ward west white will win winter wood young

    account accounts admin administrator anonymous billing buyer ceo cfo client contact cto customer demo finance
    guest hello help helpdesk info legal manager marketing n/a none noreply null office operations owner procurement
    reception sales security support tbd team test unknown user
"""

WORD_NAMES = frozenset(_WORDS.split())
