# Each sitting records this. Raise it with any change that could give the same record another item or estimate.
ENGINE_VERSION = 1
