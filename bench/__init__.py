"""Times Tussock beside its peers. Run it with ./run bench."""
