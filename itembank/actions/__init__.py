"""One function per business action: its permission, its change and its audit event together."""
