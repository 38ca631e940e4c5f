"""What can go wrong in converting a bag. Each message continues "BAG: "."""


class BagError(Exception):
    exit_status = 1


class UsageError(BagError):
    exit_status = 2
