"""Which value holds when: pure functions over one slot, without Django or a clock."""
