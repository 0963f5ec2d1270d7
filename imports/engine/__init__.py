"""Runs an import.

The file is read once and sorted into bins by a hash of each row's subject (`spool`), so that all the rows of one
subject are weighed together and memory stays bounded. Neighbouring bins make a batch, which is one short transaction
(`batch`). A batch compares its rows with the digests that the feed remembers (`memory`), and only what differs becomes
statements (`rows`) for the same recording that a single claim goes through. `running` orders it all.
"""
